/* The start and the ends of a process, and glibc's profiling calls. */
#include "interpose/mpi_calls.h"
#include "interpose/next.h"
#include "process.h"
#include "record/modules.h"
#include "substitute.h"

#include <sys/auxv.h>
#include <unistd.h>

/* What pthread_atfork and at_quick_exit call. musl's loader stops a program if a library needs a
 * symbol that it lacks, so glibc's own are weak. */
int __register_atfork(void (*)(void), void (*)(void), void (*)(void), void *) __attribute__((weak));
int __cxa_at_quick_exit(void (*)(void), void *) __attribute__((weak));
int on_exit(void (*)(int, void *), void *) __attribute__((weak));

static void finish_on_exit(int status, void *unused)
{
    (void)status;
    (void)unused;
    process_finish();
}

/* Only glibc passes a constructor the command line. */
__attribute__((constructor)) static void start(int count, char **words)
{
    (void)count;
    if (!__register_atfork)
        return;
    if (!getauxval(AT_SECURE))
        substitute_program(words);
    if (!process_start())
        return;
    __register_atfork(NULL, NULL, process_start_child, NULL);
    /* Unlike a library's atexit function, this runs after all destructors. */
    on_exit(finish_on_exit, NULL);
    __cxa_at_quick_exit(process_finish, NULL);
}

/* Each library calls this before its constructors. It may lie where another was unloaded, by a
 * dlclose that did not pass through us. */
EXPORT void __gmon_start__(void)
{
    if (!process_is_recording())
        return;
    uint64_t mask = signals_block();
    modules_check();
    mpi_attach_file(__builtin_return_address(0));
    signals_restore(mask);
}

EXPORT void _exit(int status)
{
    process_finish();
    for (;;)
        SYS(exit_group, status);
}

EXPORT void _Exit(int status) __attribute__((alias("_exit"), noreturn));

/* Each has our own version and glibc's, as the hooks do. */
#define EXPORT_PROFILING_CALL(function, name)                                                      \
    EXPORT extern __typeof__(function) own_##name __attribute__((alias(#function)));               \
    EXPORT extern __typeof__(function) glibc_##name __attribute__((alias(#function)));             \
    __asm__(".symver own_" #name ", " #name "@@SFPROF_1\n"                                         \
            ".symver glibc_" #name ", " #name "@GLIBC_2.2.5")

/* A -pg program calls this as it starts. glibc's would start a second profiler. */
static void start_profiling(void)
{
}

static void control_profiling(int on)
{
    process_set_paused(!on);
}

static void end_profiling(void)
{
    process_write_gmon();
}

EXPORT_PROFILING_CALL(start_profiling, __monstartup);
EXPORT_PROFILING_CALL(start_profiling, monstartup);
EXPORT_PROFILING_CALL(control_profiling, moncontrol);
EXPORT_PROFILING_CALL(end_profiling, _mcleanup);

/* AddressSanitizer stops a program in which it is not the first library. */
EXPORT const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
