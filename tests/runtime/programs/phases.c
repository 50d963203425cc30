/* Phases of known length, which it prints as it goes. */
#include "cases.h"

#include <sys/syscall.h>

/* By the clock of the process file's start_ns. */
static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): it expands to a definition. */
#define PHASE(name, work)                                                                          \
    KEPT void *name(void *unused)                                                                  \
    {                                                                                              \
        double start = now();                                                                      \
        work;                                                                                      \
        printf(#name " %ld %f %f\n", syscall(SYS_gettid), start, now());                           \
        return unused;                                                                             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

PHASE(reading, BURN(0.4))
PHASE(resting, usleep(600000))
PHASE(helping, BURN(0.3))
PHASE(writing, BURN(0.5))

int main(void)
{
    pthread_t helper;
    reading(NULL);
    resting(NULL);
    CHECK(pthread_create(&helper, NULL, helping, NULL) == 0 && pthread_join(helper, NULL) == 0);
    writing(NULL);
    return 0;
}
