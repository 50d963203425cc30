/* The file is brought up to date before an exec. glibc's forms of exec do not
 * call each other through us, so each is here. */
#include "base/text.h"
#include "interpose/next.h"
#include "process.h"
#include "record/children.h"

#include <stdarg.h>
#include <unistd.h>

DECLARE_NEXT(execve)
DECLARE_NEXT(execvpe)
DECLARE_NEXT(fexecve)

static void prepare(const char *program, char *const variables[])
{
    program = program ? program : "";
    if (process_is_recording())
        children_note_exec(program, variables);
    else if (process_is_started())
        children_note_start(SYS(getpid), program, variables);
    process_set_replaced(true);
}

/* An exec that returns has failed. */
static int carry_on(int result)
{
    process_set_replaced(false);
    return result;
}

EXPORT int execve(const char *path, char *const words[], char *const variables[])
{
    prepare(path, variables);
    return carry_on(NEXT(execve)(path, words, variables));
}

EXPORT int execvpe(const char *file, char *const words[], char *const variables[])
{
    prepare(file, variables);
    return carry_on(NEXT(execvpe)(file, words, variables));
}

EXPORT int fexecve(int fd, char *const words[], char *const variables[])
{
    char path[32], program[256] = {0};
    text_format(path, sizeof path, "/proc/self/fd/%ld", (long)fd);
    SYS(readlinkat, AT_FDCWD, path, program, sizeof program - 1);
    prepare(program, variables);
    return carry_on(NEXT(fexecve)(fd, words, variables));
}

EXPORT int execv(const char *path, char *const words[])
{
    return execve(path, words, environ);
}

EXPORT int execvp(const char *file, char *const words[])
{
    return execvpe(file, words, environ);
}

static int exec_list(__typeof__(execve) *exec, const char *name, const char *first, va_list rest,
                     bool has_variables)
{
    va_list counting;
    va_copy(counting, rest);
    size_t count = 1;
    for (const char *word = first; word; word = va_arg(counting, const char *))
        count++;
    va_end(counting);
    char *words[count];
    words[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        words[i] = va_arg(rest, char *);
    return exec(name, words, has_variables ? va_arg(rest, char **) : environ);
}

#define EXEC_LIST(name, exec, has_variables)                                                       \
    EXPORT int name(const char *path, const char *first, ...)                                      \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int result = exec_list(exec, path, first, rest, has_variables);                            \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

EXEC_LIST(execl, execve, false)
EXEC_LIST(execle, execve, true)
EXEC_LIST(execlp, execvpe, false)

DECLARE_NEXT(daemon)

/* Its child takes over, and the parent ends by an _exit that does not pass through us. */
EXPORT int daemon(int keep_folder, int keep_streams)
{
    process_set_replaced(true);
    return carry_on(NEXT(daemon)(keep_folder, keep_streams));
}
