/* Blocking calls that a sample hits inside the kernel, as it can before Linux 5.9. Newer kernels
 * never send one there, so a timer of our own does, on the sampler's signal. */
#include "cases.h"

#include <errno.h>
#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/syscall.h>

enum { SAMPLE = 33, MS = 1000000, LARGE = 1 << 20 };

static char buffer[LARGE];

static void signal_after(int number, long first_ns, long interval_ns)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = number};
    event._sigev_un._tid = (int)syscall(SYS_gettid);
    struct itimerspec times = {{0, interval_ns}, {0, first_ns}};
    int timer = 0;
    CHECK(syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer) == 0);
    CHECK(syscall(SYS_timer_settime, timer, 0, &times, NULL) == 0);
}

#define LASTS(call, result)                                                                        \
    do {                                                                                           \
        double start = wall_clock_seconds();                                                       \
        signal_after(SAMPLE, 5L * MS, 0);                                                          \
        CHECK((call) == (result) && errno != EINTR && wall_clock_seconds() - start >= 0.05);       \
    } while (0)

static void *stay(void *unused)
{
    pause();
    return unused;
}

static void sleep_in_each_way(void)
{
    struct timespec time = {0, 50L * MS}, until;
    struct epoll_event event;
    sigset_t none;
    sem_t never;
    int epoll = epoll_create1(0);
    sigemptyset(&none);
    sem_init(&never, 0, 0);
    LASTS(poll(NULL, 0, 50), 0);
    LASTS(ppoll(NULL, 0, &time, &none), 0);
    LASTS(select(0, NULL, NULL, NULL, &(struct timeval){0, 50000}), 0);
    LASTS(pselect(0, NULL, NULL, NULL, &time, &none), 0);
    LASTS(epoll_wait(epoll, &event, 1, 50), 0);
    LASTS(nanosleep(&time, NULL), 0);
    LASTS(usleep(50000), 0);
    LASTS(sigtimedwait(&none, NULL, &time), -1);
    clock_gettime(CLOCK_REALTIME, &until);
    until = (struct timespec){until.tv_sec + 2, 0};
    LASTS(sem_timedwait(&never, &until), -1);
}

/* glibc makes its calls from other code once there are threads. */
KEPT void sleeps(void)
{
    pthread_t other;
    sleep_in_each_way();
    CHECK(pthread_create(&other, NULL, stay, NULL) == 0);
    sleep_in_each_way();
}

/* Reads slowly, and checks that each byte comes once and in order. */
static void drain(int from)
{
    unsigned char piece[16384];
    size_t total = 0;
    for (ssize_t size; (size = read(from, piece, sizeof piece)) > 0; usleep(3000))
        for (ssize_t i = 0; i < size; i++, total++)
            CHECK(piece[i] == total % 251);
    _exit(total != LARGE);
}

KEPT void send_all(int ends[2], int is_socket)
{
    pid_t child = fork();
    close(ends[child == 0]);
    if (child == 0)
        drain(ends[0]);
    CHECK((is_socket ? send(ends[1], buffer, LARGE, 0) : write(ends[1], buffer, LARGE)) == LARGE);
    close(ends[1]);
    CHECK_CHILD(child);
}

KEPT void transfers(void)
{
    int ends[2];
    for (size_t i = 0; i < LARGE; i++)
        buffer[i] = (char)(i % 251);
    signal_after(SAMPLE, 10L * MS, 10L * MS);
    CHECK(pipe(ends) == 0);
    send_all(ends, 0);
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    send_all(ends, 1);
}

/* Leaves a sample to arrive just as this handler returns. */
static void on_alarm(int number)
{
    (void)number;
    unsigned long sample = 1UL << (SAMPLE - 1);
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &sample, NULL, sizeof sample);
    signal_after(SAMPLE, 1, 0);
    for (double until = wall_clock_seconds() + 0.02; wall_clock_seconds() < until;)
        ;
}

/* A call that the program's own signal interrupts must fail still, or pause() would never end. */
KEPT void own_signal(void)
{
    for (int flags = 0; flags <= SA_ONSTACK; flags += SA_ONSTACK) {
        sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm, .sa_flags = flags}, NULL);
        signal_after(SIGALRM, 200L * MS, 0);
        CHECK(poll(NULL, 0, 5000) == -1 && errno == EINTR);
    }
}

int main(int argc, char **argv)
{
    CASE(sleeps)
    CASE(transfers)
    CASE(own_signal)
    return NO_SUCH_CASE;
}
