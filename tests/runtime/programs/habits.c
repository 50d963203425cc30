/* Things that programs do to signals, descriptors, stacks and privileges. Each case
 * checks that it goes as it would unprofiled. */
#include "cases.h"

#include <alloca.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <sys/time.h>

/* clang-format off */
BURNER(work, 0.1)
/* clang-format on */

static int ends[2];
static char block[4 << 20];

static void *drain_slowly(void *unused)
{
    static char sink[1 << 16];
    work();
    while (read(ends[0], sink, sizeof sink) > 0)
        BURN(0.001);
    return unused;
}

KEPT void blocking_calls(void)
{
    pthread_t id;
    CHECK(pipe(ends) == 0 && pthread_create(&id, NULL, drain_slowly, NULL) == 0);
    TIMES(30)
    {
        BURN(0.001);
        double start = wall_clock_seconds();
        CHECK(nanosleep(&(struct timespec){0, 1000000}, NULL) == 0);
        CHECK(poll(NULL, 0, 1) == 0);
        CHECK(select(0, NULL, NULL, NULL, &(struct timeval){0, 1000}) == 0);
        CHECK(wall_clock_seconds() - start >= 0.003);
    }
    /* These spend most of their time on the way in, where a tick can find them. */
    REPEAT_FOR(0.1, CHECK(nanosleep(&(struct timespec){0, 1}, NULL) == 0));
    CHECK(write(ends[1], block, sizeof block) == sizeof block);
    close(ends[1]);
    pthread_join(id, NULL);
}

static volatile sig_atomic_t ticks;

static void on_tick(int number)
{
    ticks += number == SIGPROF;
}

KEPT void own_timer(void)
{
    struct itimerval every = {{0, 10000}, {0, 10000}}, before;
    CHECK(signal(SIGPROF, on_tick) == SIG_DFL);
    CHECK(setitimer(ITIMER_PROF, &every, &before) == 0 && !before.it_interval.tv_usec);
    /* This timer counts the kernel's ticks, of which a busy machine gives any share. */
    double start = wall_clock_seconds();
    work();
    for (int round = 0; round < 20 && ticks < 2; round++)
        BURN(0.1);
    CHECK(ticks >= 2 && ticks <= 2 + 100 * (wall_clock_seconds() - start));
}

KEPT void all_blocked(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    work();
    CHECK(sigtimedwait(&all, NULL, &(struct timespec){0, 1000}) == -1 && errno == EAGAIN);
    /* The signal is for the process, and no thread of the runtime's may take it. */
    kill(getpid(), SIGTERM);
    usleep(20000);
    CHECK(sigwaitinfo(&all, NULL) == SIGTERM);
}

KEPT void all_blocked_bare(void)
{
    uint64_t all = UINT64_MAX;
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, NULL, sizeof all);
    TIMES(6)
    work();
}

KEPT void all_default(void)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    work();
    NOT_LAST();
}

KEPT void all_closed(void)
{
    CHECK(pipe(ends) == 0 && ends[0] == 3);
    close(ends[1]);
    CHECK(read(ends[0], block, 1) == 0);
    for (int fd = 0; fd < 1024; fd++)
        CHECK(close(fd) == (fd <= 3 ? 0 : -1));
    work();
    CHECK(open("/dev/null", O_RDONLY) == 0);
}

/* The test waits for the end of this pipe, which any copy of it would put off. */
KEPT void output_closed(void)
{
    puts("ready");
    fclose(stdout);
    getchar();
}

/* Leaves less room than the kernel's signal frame takes. */
static void *fill_stack(void *unused)
{
    pthread_attr_t attributes;
    char *lowest;
    size_t size;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, (void **)&lowest, &size);
    thread_seconds(); /* the loader binds its symbol now */
    char *array = alloca((char *)&size - lowest - 1024);
    work();
    __asm__ volatile("" : : "r"(array) : "memory");
    return unused;
}

KEPT void small_stack(void)
{
    pthread_t id;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
    CHECK(pthread_create(&id, &attributes, fill_stack, NULL) == 0);
    pthread_join(id, NULL);
}

/* As crash reporters do. A sample that went there would spill over, or not fit. */
KEPT void small_signal_stack(void)
{
    enum { SIZE = 4096 };
    stack_t small = {.ss_sp = block + SIZE, .ss_size = SIZE}, seen;
    CHECK(sigaltstack(&small, &seen) == 0 && seen.ss_flags == SS_DISABLE);
    work();
    CHECK(sigaltstack(NULL, &seen) == 0 && seen.ss_sp == small.ss_sp && seen.ss_size == SIZE);
    for (int i = 0; i < 2 * SIZE; i++)
        CHECK(block[i] == 0);
}

/* A sample that was still pending would kill the new image. */
KEPT void exec_chain(void)
{
    const char *done = getenv("LINKS");
    char links[1024];
    snprintf(links, sizeof links, "x%s", done ? done : "");
    setenv("LINKS", links, 1);
    if (strlen(links) < 300)
        execl("/proc/self/exe", "habits", "exec_chain", NULL);
}

static void *work_and_wait(void *unused)
{
    work();
    CHECK(write(ends[1], "x", 1) == 1);
    for (;;)
        pause();
    return unused;
}

/* glibc signals each thread for both: once with the very signal that samples. */
KEPT void cancel_and_setuid(void)
{
    pthread_t id;
    void *result;
    CHECK(pipe(ends) == 0 && pthread_create(&id, NULL, work_and_wait, NULL) == 0);
    CHECK(setuid(getuid()) == 0 && read(ends[0], block, 1) == 1 && setgid(getgid()) == 0);
    CHECK(pthread_cancel(id) == 0 && pthread_join(id, &result) == 0 && result == PTHREAD_CANCELED);
}

/* The kernel grants this only to a process of one thread. */
KEPT void lone_thread(void)
{
    CHECK(unshare(CLONE_THREAD) == 0);
    work();
    usleep(200000);
}

KEPT void drop_root(void)
{
    CHECK(setuid(65534) == 0);
    work();
    DIR *tasks = opendir("/proc/self/task");
    for (struct dirent *task; (task = readdir(tasks));) {
        char path[300];
        snprintf(path, sizeof path, "/proc/self/task/%s/status", task->d_name);
        int fd = open(path, O_RDONLY);
        CHECK(fd < 0 || (read(fd, block, 4096) > 0 && strstr(block, "Uid:\t65534")));
    }
    closedir(tasks);
}

int main(int argc, char **argv)
{
    CASE(blocking_calls)
    CASE(own_timer)
    CASE(all_blocked)
    CASE(all_blocked_bare)
    CASE(all_default)
    CASE(all_closed)
    CASE(output_closed)
    CASE(small_stack)
    CASE(small_signal_stack)
    CASE(exec_chain)
    CASE(cancel_and_setuid)
    CASE(lone_thread)
    CASE(drop_root)
    return NO_SUCH_CASE;
}
