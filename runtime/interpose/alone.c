/* Calls during which the program must have no watcher. That would keep the privileges that the
 * program gives up, since glibc changes only those of its own threads; the kernel lets only a lone
 * thread enter most namespaces; and a program that counts its threads is to find its own. */
#include "base/text.h"
#include "interpose/next.h"
#include "process.h"
#include "sample/watcher.h"

#include <grp.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

static void with_signals_blocked(void (*action)(void))
{
    if (!process_is_recording())
        return;
    uint64_t mask = signals_block();
    action();
    signals_restore(mask);
}

#define WITHOUT_WATCHER(name, parameters, ...)                                                     \
    DECLARE_NEXT(name)                                                                             \
    EXPORT int name parameters                                                                     \
    {                                                                                              \
        with_signals_blocked(watcher_suspend);                                                     \
        int result = NEXT(name)(__VA_ARGS__);                                                      \
        with_signals_blocked(watcher_resume);                                                      \
        return result;                                                                             \
    }

WITHOUT_WATCHER(unshare, (int flags), flags)
WITHOUT_WATCHER(setns, (int fd, int type), fd, type)
WITHOUT_WATCHER(setuid, (uid_t id), id)
WITHOUT_WATCHER(setgid, (gid_t id), id)
WITHOUT_WATCHER(seteuid, (uid_t id), id)
WITHOUT_WATCHER(setegid, (gid_t id), id)
WITHOUT_WATCHER(setreuid, (uid_t real, uid_t effective), real, effective)
WITHOUT_WATCHER(setregid, (gid_t real, gid_t effective), real, effective)
WITHOUT_WATCHER(setresuid, (uid_t real, uid_t effective, uid_t saved), real, effective, saved)
WITHOUT_WATCHER(setresgid, (gid_t real, gid_t effective, gid_t saved), real, effective, saved)
WITHOUT_WATCHER(setgroups, (size_t count, const gid_t *groups), count, groups)

/* Python counts its threads in this file after a fork, and warns if there are two. The kernel
 * composes the whole text at the first read. */
static FILE *open_counting_own_threads(__typeof__(fopen) *open, const char *path, const char *mode)
{
    if (!path || !text_equal(path, "/proc/self/stat"))
        return open(path, mode);
    with_signals_blocked(watcher_suspend);
    FILE *file = open(path, mode);
    if (file)
        ungetc(fgetc(file), file);
    with_signals_blocked(watcher_resume);
    return file;
}

#define OPEN_STREAM(name)                                                                          \
    DECLARE_NEXT(name)                                                                             \
    EXPORT FILE *name(const char *path, const char *mode)                                          \
    {                                                                                              \
        return open_counting_own_threads(NEXT(name), path, mode);                                  \
    }

OPEN_STREAM(fopen)
OPEN_STREAM(fopen64)
