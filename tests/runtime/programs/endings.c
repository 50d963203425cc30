/* Does some work, and then ends in one of many ways. */
#include "cases.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>

/* clang-format off */
COUNTED(counted)
BURNER(work, 0.1)

static void terminated(void) { raise(SIGTERM); }
static void killed(void) { raise(SIGKILL); }
static void crashed(void) { *(volatile int *)8 = 0; }
static void aborted(void) { abort(); }
static void exited(void) { exit(3); }
static void exited_at_once(void) { _exit(4); }
static void exited_quickly(void) { quick_exit(5); }
static void exited_bare(void) { syscall(SYS_exit, 6); }
/* clang-format on */

static void broken_pipe(void)
{
    int ends[2];
    CHECK(pipe(ends) == 0 && close(ends[0]) == 0);
    CHECK(write(ends[1], "x", 1) == 1);
}

static void on_signal(int number)
{
    CHECK(write(STDOUT_FILENO, "handled", 7) == 7);
    signal(number, SIG_DFL);
    raise(number);
}

static void handled(void)
{
    signal(SIGSEGV, on_signal);
    crashed();
}

static void *outlive(void *main_thread)
{
    pthread_join((pthread_t)main_thread, NULL);
    BURN(0.1);
    return NULL;
}

static void main_thread_exited(void)
{
    pthread_t id;
    pthread_create(&id, NULL, outlive, (void *)pthread_self());
    pthread_exit(NULL);
}

static void endless(void)
{
    HANDSHAKE();
    for (;;)
        counted();
}

int main(int argc, char **argv)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(SIGINT, SIG_DFL);
    TIMES(1000)
    counted();
    work();
    CASE(terminated)
    CASE(killed)
    CASE(crashed)
    CASE(aborted)
    CASE(exited)
    CASE(exited_at_once)
    CASE(exited_quickly)
    CASE(exited_bare)
    CASE(broken_pipe)
    CASE(handled)
    CASE(main_thread_exited)
    CASE(endless)
    return NO_SUCH_CASE;
}
