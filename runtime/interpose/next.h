/* Only this folder calls into libc: it holds the functions that we stand in for.
 * libsfprof.map lists them. */
#ifndef SFPROF_NEXT_H
#define SFPROF_NEXT_H

#include "base/sys.h"

#include <dlfcn.h>

/* musl lacks it, and its loader would stop the program. */
#pragma weak dlvsym

#define EXPORT __attribute__((visibility("default")))

/* Exports stand_in_NAME under one version of another library, and not as the default. So the loader
 * binds calls to it, but the linker, dlsym and tests of weak symbols do not see it. */
#define STAND_IN(name, version) __asm__(".symver stand_in_" #name ", " #name "@" version)

/* Where libc stands before us in the search order, nothing comes after. */
static inline void *find_next(const char *name)
{
    void *next = dlsym(RTLD_NEXT, name);
    return next ? next : dlsym(RTLD_DEFAULT, name);
}

/* The same for a function that glibc also keeps in an older, incompatible form, which dlsym gives
 * before 2.36. dlvsym alone would pass over another library's wrapper, such as a sanitizer's. */
static inline void *find_next_version(const char *name, const char *version)
{
    void *next = find_next(name);
    if (!version || !next || !dlvsym || next != dlvsym(RTLD_NEXT, name, "GLIBC_2.2.5"))
        return next;
    return dlvsym(RTLD_NEXT, name, version);
}

/* The library is never closed, so what we remember of it stays true. */
static inline void *pinned(void *function)
{
    Dl_info info;
    if (function && dladdr(function, &info))
        dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    return function;
}

/* A function as the plug-in that holds `code` sees it. */
static inline void *look_up_beside(void *code, const char *name)
{
    Dl_info info;
    void *plugin = dladdr(code, &info) ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *function = plugin ? pinned(dlsym(plugin, name)) : NULL;
    if (plugin)
        dlclose(plugin);
    return function;
}

/* NEXT(name) is the function that ours displaced, after DECLARE_NEXT(name). It is
 * looked up early, since dlsym is not safe in a signal handler or after a fork.
 * But other libraries' constructors may call earlier still. */
#define NEXT(name) next_##name()
#define DECLARE_NEXT(name) DECLARE_NEXT_VERSION(name, NULL)
#define DECLARE_NEXT_VERSION(name, version)                                                        \
    static __typeof__(name) *next_##name(void)                                                     \
    {                                                                                              \
        static __typeof__(name) *next;                                                             \
        if (!next)                                                                                 \
            next = find_next_version(#name, version);                                              \
        return next;                                                                               \
    }                                                                                              \
    __attribute__((constructor)) static void find_next_##name(void)                                \
    {                                                                                              \
        if (!next_##name())                                                                        \
            dlerror(); /* the program is not to find our failure there */                          \
    }

#endif
