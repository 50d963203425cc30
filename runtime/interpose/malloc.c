/* Passes every allocation on to the next allocator, whichever that is. For most blocks these
 * functions test one counter and jump. */
#include "interpose/malloc.h"
#include "interpose/next.h"

static void *first_malloc(size_t size);
static void *first_calloc(size_t count, size_t size);
static void *first_realloc(void *block, size_t size);
static void first_free(void *block);

static struct {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void (*free)(void *);
} allocator = {first_malloc, first_calloc, first_realloc, first_free};

/* Returns false inside itself: before glibc 2.34 dlsym asks for memory, but can do without. */
static bool find_allocator(void)
{
    static THREAD_LOCAL volatile bool finding;
    if (finding)
        return false;
    finding = true;
    allocator.free = find_next("free");
    allocator.realloc = find_next("realloc");
    allocator.calloc = find_next("calloc");
    allocator.malloc = find_next("malloc");
    finding = false;
    return true;
}

static void *first_malloc(size_t size)
{
    return find_allocator() ? allocator.malloc(size) : NULL;
}

static void *first_calloc(size_t count, size_t size)
{
    return find_allocator() ? allocator.calloc(count, size) : NULL;
}

static void *first_realloc(void *block, size_t size)
{
    return find_allocator() ? allocator.realloc(block, size) : NULL;
}

static void first_free(void *block)
{
    if (find_allocator())
        allocator.free(block);
}

uint64_t forget(void *block)
{
    return process_is_started() ? allocation_forget(block) : 0;
}

/* These are apart so that their callers need no frame. */
__attribute__((noinline)) static void *malloc_recorded(size_t size)
{
    return recorded(allocator.malloc(size), size);
}

__attribute__((noinline)) static void free_followed(void *block)
{
    forget(block);
    allocator.free(block);
}

EXPORT void *malloc(size_t size)
{
    return allocation_is_wanted(size) ? malloc_recorded(size) : allocator.malloc(size);
}

EXPORT void free(void *block)
{
    if (heap_may_follow(block))
        free_followed(block);
    else
        allocator.free(block);
}

EXPORT void *calloc(size_t count, size_t size)
{
    return allocation_is_wanted(count * size)
               ? recorded(allocator.calloc(count, size), count * size)
               : allocator.calloc(count, size);
}

EXPORT void *realloc(void *block, size_t size)
{
    uint64_t before = heap_may_follow(block) ? forget(block) : 0;
    if (!allocation_is_wanted(size))
        return allocator.realloc(block, size);
    void *moved = recorded(allocator.realloc(block, size), size);
    if (!moved && size && before >= LARGE_BLOCK_BYTES)
        recorded(block, before); /* it failed, and the block is as it was */
    return moved;
}

int posix_memalign(void **block, size_t alignment, size_t size);
DECLARE_NEXT(posix_memalign)

EXPORT int posix_memalign(void **block, size_t alignment, size_t size)
{
    if (!allocation_is_wanted(size))
        return NEXT(posix_memalign)(block, alignment, size);
    int error = NEXT(posix_memalign)(block, alignment, size);
    recorded(error ? NULL : *block, size);
    return error;
}

#define ALLOCATOR(name, parameters, ...)                                                           \
    void *name parameters;                                                                         \
    DECLARE_NEXT(name)                                                                             \
    EXPORT void *name parameters                                                                   \
    {                                                                                              \
        return allocation_is_wanted(size) ? recorded(NEXT(name)(__VA_ARGS__), size)                \
                                          : NEXT(name)(__VA_ARGS__);                               \
    }

ALLOCATOR(aligned_alloc, (size_t alignment, size_t size), alignment, size)
ALLOCATOR(memalign, (size_t alignment, size_t size), alignment, size)
ALLOCATOR(valloc, (size_t size), size)
