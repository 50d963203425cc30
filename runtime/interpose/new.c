/* C++'s new and delete. The standard library's call malloc and free, and are seen there. jemalloc
 * and tcmalloc bring their own, which do not.
 *
 * As for OpenMP, the symbols have versions that are not the default, so the linker does not see
 * them. The loader also binds calls that name no version to the first in libsfprof.map. */
#include "interpose/linkage.h"
#include "interpose/malloc.h"
#include "interpose/next.h"

/* Each name is followed by the version under which libstdc++ has it. */
/* clang-format off */
#define OPERATORS(NEW, ALIGNED_NEW, DELETE)                                                        \
    NEW(_Znwm, FIRST)                                                                              \
    NEW(_Znam, FIRST)                                                                              \
    NEW(_ZnwmRKSt9nothrow_t, FIRST)                                                                \
    NEW(_ZnamRKSt9nothrow_t, FIRST)                                                                \
    ALIGNED_NEW(_ZnwmSt11align_val_t, CXX17)                                                       \
    ALIGNED_NEW(_ZnamSt11align_val_t, CXX17)                                                       \
    ALIGNED_NEW(_ZnwmSt11align_val_tRKSt9nothrow_t, CXX17)                                         \
    ALIGNED_NEW(_ZnamSt11align_val_tRKSt9nothrow_t, CXX17)                                         \
    DELETE(_ZdlPv, FIRST)                                                                          \
    DELETE(_ZdaPv, FIRST)                                                                          \
    DELETE(_ZdlPvRKSt9nothrow_t, FIRST)                                                            \
    DELETE(_ZdaPvRKSt9nothrow_t, FIRST)                                                            \
    DELETE(_ZdlPvm, CXX14)                                                                         \
    DELETE(_ZdaPvm, CXX14)                                                                         \
    DELETE(_ZdlPvSt11align_val_t, CXX17)                                                           \
    DELETE(_ZdaPvSt11align_val_t, CXX17)                                                           \
    DELETE(_ZdlPvmSt11align_val_t, CXX17)                                                          \
    DELETE(_ZdaPvmSt11align_val_t, CXX17)                                                          \
    DELETE(_ZdlPvSt11align_val_tRKSt9nothrow_t, CXX17)                                             \
    DELETE(_ZdaPvSt11align_val_tRKSt9nothrow_t, CXX17)
/* clang-format on */

/* An operator that one of ours displaced. None takes more than three arguments, all integers. */
struct displaced {
    void *(*function)(size_t, size_t, size_t); /* or NULL */
    bool is_allocator;                         /* it stands beside the next malloc */
};

#define FIELD(name, version) struct displaced name;
static struct {
    OPERATORS(FIELD, FIELD, FIELD)
    bool sought;
} next;

static void seek_one(struct displaced *displaced, const char *name, void *allocator_base)
{
    Dl_info own;
    void *function = dlsym(RTLD_NEXT, name);
    displaced->function = function;
    displaced->is_allocator =
        function && allocator_base && dladdr(function, &own) && own.dli_fbase == allocator_base;
}

static int defines_new(struct dl_phdr_info *file, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    struct linkage linkage;
    return linkage_read(&linkage, file) && !linkage_holds(&linkage, (uintptr_t)&next) &&
           linkage_find(&linkage, "_Znwm");
}

/* Early, so as not to disturb a dlerror() of the program's. */
__attribute__((constructor)) static void seek(void)
{
    if (LOAD(next.sought))
        return;
    /* A dlsym that fails is slow, and most programs have no C++. */
    if (dl_iterate_phdr(defines_new, NULL)) {
        void *plain = dlsym(RTLD_NEXT, "_Znwm");
        /* dladdr is slow. An allocator that lacks the plain form has none, but may lack others. */
        Dl_info own, allocator;
        bool beside = plain && dladdr(plain, &own) && dladdr(find_next("malloc"), &allocator) &&
                      own.dli_fbase == allocator.dli_fbase;
#define SEEK(name, version) seek_one(&next.name, #name, beside ? own.dli_fbase : NULL);
        OPERATORS(SEEK, SEEK, SEEK)
        dlerror();
    }
    STORE(next.sought, true);
}

/* A C program that loads C++ plug-ins has no operators of its own. malloc serves for them, and only
 * a failure goes to the plug-in's, which knows how to throw. */
__attribute__((noinline)) static void *new_slowly(size_t size, size_t second, size_t third,
                                                  const struct displaced *displaced, bool aligned,
                                                  const char *name, void *caller)
{
    seek();
    if (displaced->function)
        return displaced->is_allocator && allocation_is_wanted(size)
                   ? recorded(displaced->function(size, second, third), size)
                   : displaced->function(size, second, third);
    void *block = aligned ? memalign(second, size ? size : 1) : malloc(size ? size : 1);
    if (block)
        return block;
    /* One form of the plug-in's may jump to another, whose caller then seems to be this library. */
    static THREAD_LOCAL void *plugin;
    if (look_up_beside(caller, name))
        plugin = caller;
    __typeof__(displaced->function) function = look_up_beside(plugin, name);
    return function ? function(size, second, third) : NULL;
}

__attribute__((noinline)) static void delete_slowly(void *block, size_t second, size_t third,
                                                    const struct displaced *displaced)
{
    seek();
    if (displaced->is_allocator && heap_may_follow(block))
        forget(block);
    if (displaced->function)
        displaced->function((size_t)block, second, third);
    else
        free(block);
}

#define ALSO(name, version)                                                                        \
    EXPORT extern __typeof__(stand_in_##name) stand_in_later##name                                 \
        __attribute__((alias("stand_in_" #name)));                                                 \
    __asm__(".symver stand_in_later" #name ", " #name "@" version);
#define FIRST(name) __asm__(".symver stand_in_" #name ", " #name "@GLIBCXX_3.4");
#define CXX14(name) FIRST(name) ALSO(name, "CXXABI_1.3.9")
#define CXX17(name) FIRST(name) ALSO(name, "CXXABI_1.3.11")

#define ONLY_PASSES(name) (LOAD(next.sought) && next.name.function && !next.name.is_allocator)

/* NOLINTBEGIN(bugprone-macro-parentheses): these expand to definitions. */
#define DEFINE_ANY_NEW(name, version, aligned)                                                     \
    EXPORT void *stand_in_##name(size_t size, size_t second, size_t third)                         \
    {                                                                                              \
        return ONLY_PASSES(name) ? next.name.function(size, second, third)                         \
                                 : new_slowly(size, second, third, &next.name, aligned, #name,     \
                                              __builtin_return_address(0));                        \
    }                                                                                              \
    version(name)
#define DEFINE_NEW(name, version) DEFINE_ANY_NEW(name, version, false)
#define DEFINE_ALIGNED_NEW(name, version) DEFINE_ANY_NEW(name, version, true)

#define DEFINE_DELETE(name, version)                                                               \
    EXPORT void stand_in_##name(void *block, size_t second, size_t third)                          \
    {                                                                                              \
        if (ONLY_PASSES(name))                                                                     \
            next.name.function((size_t)block, second, third);                                      \
        else                                                                                       \
            delete_slowly(block, second, third, &next.name);                                       \
    }                                                                                              \
    version(name)
/* NOLINTEND(bugprone-macro-parentheses) */

OPERATORS(DEFINE_NEW, DEFINE_ALIGNED_NEW, DEFINE_DELETE)
