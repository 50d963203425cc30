/* C++'s new and delete. The standard library's call malloc and free, and are seen there. jemalloc
 * and tcmalloc bring their own, which do not.
 *
 * As for OpenMP, the symbols have versions that are not the default, so the linker does not see
 * them. The loader also binds calls that name no version to the first in libsfprof.map. */
#include "interpose/malloc.h"
#include "interpose/next.h"

/* Plain and array forms; then those with nothrow; then those with a size. */
#define OPERATORS(NEW, DELETE)                                                                     \
    NEW(_Znwm)                                                                                     \
    NEW(_Znam)                                                                                     \
    NEW(_ZnwmRKSt9nothrow_t)                                                                       \
    NEW(_ZnamRKSt9nothrow_t) DELETE(_ZdlPv) DELETE(_ZdaPv) DELETE(_ZdlPvRKSt9nothrow_t)            \
        DELETE(_ZdaPvRKSt9nothrow_t) DELETE(_ZdlPvm) DELETE(_ZdaPvm)

#define FIELD(name) void *name;
static struct {
    OPERATORS(FIELD, FIELD) /* those that ours displaced, or NULL */
    bool are_allocators;    /* they stand beside the next malloc */
    bool sought;
} next;

/* Early, so as not to disturb a dlerror() of the program's. */
__attribute__((constructor)) static void seek(void)
{
    if (LOAD(next.sought))
        return;
    if (dlsym(RTLD_NEXT, "_Znwm")) {
#define SEEK(name) next.name = dlsym(RTLD_NEXT, #name);
        OPERATORS(SEEK, SEEK)
        Dl_info own, allocator;
        next.are_allocators = dladdr(next._Znwm, &own) && dladdr(find_next("malloc"), &allocator) &&
                              own.dli_fbase == allocator.dli_fbase;
    }
    dlerror();
    STORE(next.sought, true);
}

typedef void *new_function(size_t size, const void *more);

/* A C program that loads C++ plug-ins has no operators of its own. malloc serves for them, and only
 * a failure goes to the plug-in's, which knows how to throw. */
__attribute__((noinline)) static void *
new_slowly(size_t size, const void *more, void *const *displaced, const char *name, void *caller)
{
    seek();
    new_function *function = *displaced;
    if (function)
        return next.are_allocators && allocation_is_wanted(size)
                   ? recorded(function(size, more), size)
                   : function(size, more);
    void *block = malloc(size ? size : 1);
    function = block ? NULL : look_up_beside(caller, name);
    return function ? function(size, more) : block;
}

__attribute__((noinline)) static void delete_slowly(void *block, size_t more,
                                                    void *const *displaced)
{
    seek();
    if (next.are_allocators && heap_may_follow(block))
        forget(block);
    if (*displaced)
        ((void (*)(void *, size_t)) * displaced)(block, more);
    else
        free(block);
}

#define STAND_IN(name) __asm__(".symver stand_in_" #name ", " #name "@GLIBCXX_3.4");
#define ONLY_PASSES(name) (LOAD(next.sought) && next.name && !next.are_allocators)

#define DEFINE_NEW(name)                                                                           \
    EXPORT void *stand_in_##name(size_t size, const void *more)                                    \
    {                                                                                              \
        return ONLY_PASSES(name)                                                                   \
                   ? ((new_function *)next.name)(size, more)                                       \
                   : new_slowly(size, more, &next.name, #name, __builtin_return_address(0));       \
    }                                                                                              \
    STAND_IN(name)

#define DEFINE_DELETE(name)                                                                        \
    EXPORT void stand_in_##name(void *block, size_t more)                                          \
    {                                                                                              \
        if (ONLY_PASSES(name))                                                                     \
            ((void (*)(void *, size_t))next.name)(block, more);                                    \
        else                                                                                       \
            delete_slowly(block, more, &next.name);                                                \
    }                                                                                              \
    STAND_IN(name)

OPERATORS(DEFINE_NEW, DEFINE_DELETE)

/* libstdc++ has the last two under a later version. */
#define ALSO_LATER(name)                                                                           \
    EXPORT extern __typeof__(stand_in_##name) stand_in_later##name                                 \
        __attribute__((alias("stand_in_" #name)));                                                 \
    __asm__(".symver stand_in_later" #name ", " #name "@CXXABI_1.3.9")
ALSO_LATER(_ZdlPvm);
ALSO_LATER(_ZdaPvm);
