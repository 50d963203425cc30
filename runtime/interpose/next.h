/* Only this folder calls into libc: it holds the functions that we stand in for.
 * libsfprof.map lists them. */
#ifndef SFPROF_NEXT_H
#define SFPROF_NEXT_H

#include "base/sys.h"

#include <dlfcn.h>

#define EXPORT __attribute__((visibility("default")))

/* Where libc stands before us in the search order, nothing comes after. */
static inline void *find_next(const char *name)
{
    void *next = dlsym(RTLD_NEXT, name);
    return next ? next : dlsym(RTLD_DEFAULT, name);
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
#define DECLARE_NEXT(name)                                                                         \
    static __typeof__(name) *next_##name(void)                                                     \
    {                                                                                              \
        static __typeof__(name) *next;                                                             \
        if (!next)                                                                                 \
            next = find_next(#name);                                                               \
        return next;                                                                               \
    }                                                                                              \
    __attribute__((constructor)) static void find_next_##name(void)                                \
    {                                                                                              \
        next_##name();                                                                             \
    }

#endif
