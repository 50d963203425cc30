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
