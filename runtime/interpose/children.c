/* The calls that start a child without fork or exec passing through us, and those that wait for
 * one: see record/children.h. */
#include "record/children.h"
#include "interpose/next.h"
#include "process.h"

#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* An old <stdlib.h> cannot be compiled without vector registers. */
int system(const char *command);

DECLARE_NEXT_VERSION(posix_spawn, "GLIBC_2.15")
DECLARE_NEXT_VERSION(posix_spawnp, "GLIBC_2.15")
DECLARE_NEXT(system)
DECLARE_NEXT(popen)
DECLARE_NEXT(pclose)
DECLARE_NEXT(wait)
DECLARE_NEXT(waitpid)
DECLARE_NEXT(wait3)
DECLARE_NEXT(wait4)
DECLARE_NEXT(waitid)

#define SPAWN(name)                                                                                \
    EXPORT int stand_in_##name(                                                                    \
        pid_t *pid, const char *program, const posix_spawn_file_actions_t *actions,                \
        const posix_spawnattr_t *attributes, char *const words[], char *const variables[])         \
    {                                                                                              \
        pid_t own;                                                                                 \
        pid = pid ? pid : &own;                                                                    \
        int error = NEXT(name)(pid, program, actions, attributes, words, variables);               \
        if (!error && process_is_recording())                                                      \
            children_note_start(*pid, program, variables);                                         \
        return error;                                                                              \
    }                                                                                              \
    STAND_IN(name, "GLIBC_2.15")

SPAWN(posix_spawn);
SPAWN(posix_spawnp);

static void note_end(uintptr_t key, int64_t cpu_before_ns)
{
    if (process_is_recording())
        children_note_end(key, cpu_before_ns);
}

EXPORT int system(const char *command)
{
    int64_t before_ns = children_cpu_ns();
    if (command && process_is_recording())
        children_note_start((uintptr_t)&before_ns, command, environ);
    int status = NEXT(system)(command);
    note_end((uintptr_t)&before_ns, before_ns);
    return status;
}

EXPORT FILE *popen(const char *command, const char *mode)
{
    /* Its key is not known until the child has started, and its time must come before that. */
    bool recording = process_is_recording();
    if (recording)
        children_note_start((uintptr_t)&recording, command, environ);
    FILE *stream = NEXT(popen)(command, mode);
    if (recording)
        children_change_key((uintptr_t)&recording, (uintptr_t)stream);
    return stream;
}

EXPORT int pclose(FILE *stream)
{
    int64_t before_ns = children_cpu_ns();
    uintptr_t key = (uintptr_t)stream;
    int status = NEXT(pclose)(stream);
    note_end(key, before_ns);
    return status;
}

#define WAIT(name, ...)                                                                            \
    int64_t before_ns = children_cpu_ns();                                                         \
    pid_t child = NEXT(name)(__VA_ARGS__);                                                         \
    if (child > 0)                                                                                 \
        note_end(child, before_ns);                                                                \
    return child

EXPORT pid_t wait(int *status)
{
    WAIT(wait, status);
}

EXPORT pid_t waitpid(pid_t pid, int *status, int options)
{
    WAIT(waitpid, pid, status, options);
}

EXPORT pid_t wait3(int *status, int options, struct rusage *usage)
{
    WAIT(wait3, status, options, usage);
}

EXPORT pid_t wait4(pid_t pid, int *status, int options, struct rusage *usage)
{
    WAIT(wait4, pid, status, options, usage);
}

EXPORT int waitid(idtype_t kind, id_t id, siginfo_t *info, int options)
{
    int64_t before_ns = children_cpu_ns();
    int result = NEXT(waitid)(kind, id, info, options);
    if (result == 0 && info && info->si_pid > 0)
        note_end(info->si_pid, before_ns);
    return result;
}
