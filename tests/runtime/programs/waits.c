/* Waits whose place is known. */
#include "cases.h"

#include <alloca.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>

/* clang-format off */
BURNER(work, 0.001)
KEPT void short_sleeper(void) { CHECK(usleep(250000) == 0); }
KEPT void long_sleeper(void) { CHECK(sleep(1) == 0); }
KEPT void blink(void) { CHECK(usleep(1000) == 0); }
KEPT void flicker(void) { CHECK(usleep(1) == 0); }
KEPT void sleeps(void) { short_sleeper(); long_sleeper(); NOT_LAST(); }
/* clang-format on */

static int ends[2];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static char block[1 << 20];

/* clang-format off */
KEPT void reader(void) { CHECK(read(ends[0], block, 1) == 1); }
KEPT void writer(void) { CHECK(write(ends[1], block, sizeof block) == sizeof block); }
KEPT void poller(void) { CHECK(poll(&(struct pollfd){ends[0], POLLPRI, 0}, 1, 300) == 0); }
KEPT void locker(void) { CHECK(pthread_mutex_lock(&mutex) == 0); }
/* clang-format on */

static void *partner(void *unused)
{
    static char sink[sizeof block];
    pthread_mutex_lock(&mutex);
    usleep(300000);
    CHECK(write(ends[1], "x", 1) == 1);
    usleep(300000);
    int pending = 0;
    while (ioctl(ends[0], FIONREAD, &pending) == 0 && pending < 2)
        usleep(1000);
    for (size_t done = 0; done < sizeof sink;)
        done += read(ends[0], sink, sizeof sink);
    usleep(600000);
    pthread_mutex_unlock(&mutex);
    return unused;
}

KEPT void kinds(void)
{
    pthread_t id;
    CHECK(pipe(ends) == 0 && pthread_create(&id, NULL, partner, NULL) == 0);
    reader();
    writer();
    poller();
    locker();
    pthread_join(id, NULL);
}

KEPT void blinks(void)
{
    TIMES(500)
    {
        work();
        blink();
    }
}

KEPT void flickers(void)
{
    TIMES(5000)
    {
        for (double until = wall_clock_seconds() + 50e-6; wall_clock_seconds() < until;)
            ;
        flicker();
    }
}

KEPT void *sleep_and_end(void *unused)
{
    usleep(90000);
    return unused;
}

KEPT void sleeping_threads(void)
{
    TIMES(10)
    {
        pthread_t id;
        CHECK(pthread_create(&id, NULL, sleep_and_end, NULL) == 0);
        pthread_join(id, NULL);
    }
}

KEPT void late_sleep(void)
{
    puts("ready");
    fflush(stdout);
    BURN(0.1);
    raise(SIGSTOP);
    BURN(0.2);
    short_sleeper();
    NOT_LAST();
}

/* Leaves return addresses in what will be its caller's unwritten arrays. */
KEPT void litter(int depth)
{
    char text[32];
    snprintf(text, sizeof text, "%d %f", depth, 1.0);
    if (depth)
        litter(depth - 1);
    __asm__ volatile("" : : "r"(text) : "memory");
}

/* The frames of these three are found from %rbp, which the kernel does not give. */
KEPT void with_array(size_t size)
{
    char *array = alloca(size);
    usleep(150000);
    __asm__ volatile("" : : "r"(array) : "memory");
}

KEPT void with_alignment(void)
{
    _Alignas(64) char array[1000];
    usleep(150000);
    __asm__ volatile("" : : "r"(array) : "memory");
}

KEPT void with_both(size_t size)
{
    _Alignas(64) char array[1000];
    char *more = alloca(size);
    usleep(150000);
    __asm__ volatile("" : : "r"(array), "r"(more) : "memory");
}

KEPT void frames(void)
{
    static volatile size_t size = 3000;
    static void (*volatile indirect)(size_t) = with_array;
    litter(40);
    with_array(size);
    litter(40);
    indirect(size);
    litter(40);
    with_alignment();
    litter(40);
    with_both(size);
    NOT_LAST();
}

/* With frame pointers, gcc mixes other instructions into this prologue. */
KEPT int with_buffer(int time, int result)
{
    char buffer[3000];
    if (time)
        usleep(time);
    __asm__ volatile("" : : "r"(buffer) : "memory");
    return time + result;
}

/* Leaves a whole chain of frames, down to a call of with_buffer, in its next buffer. */
KEPT void earlier_caller(int depth)
{
    char text[800];
    if (depth)
        earlier_caller(depth - 1);
    else
        CHECK(with_buffer(depth, 1) == 1);
    __asm__ volatile("" : : "r"(text) : "memory");
}

KEPT void second_call(void)
{
    static volatile int depth = 1, time = 300000;
    usleep(1); /* binding it later would overwrite the chain */
    earlier_caller(0);
    earlier_caller(depth);
    CHECK(with_buffer(time, depth) > 0);
}

KEPT void traffic(void)
{
    CHECK(system("head -c 5000000 /dev/zero >/dev/null") == 0);
    int zero = open("/dev/zero", O_RDWR);
    TIMES(3)
    CHECK(read(zero, block, sizeof block) == sizeof block);
    CHECK(write(zero, block, sizeof block) == sizeof block);
    size_t size = 50 << 20;
    char *memory = malloc(size);
    CHECK(memory && read(zero, memory, 1) == 1);
    memset(memory, 1, size);
    __asm__ volatile("" : : "r"(memory) : "memory");
    free(memory);
}

int main(int argc, char **argv)
{
    CASE(sleeps)
    CASE(kinds)
    CASE(blinks)
    CASE(flickers)
    CASE(sleeping_threads)
    CASE(late_sleep)
    CASE(frames)
    CASE(second_call)
    CASE(traffic)
    return NO_SUCH_CASE;
}
