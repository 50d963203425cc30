/* Work of known cost, whatever the machine and its load. */
#ifndef SFPROF_TESTS_BURN_H
#define SFPROF_TESTS_BURN_H

#include <time.h>

#define KEPT __attribute__((noinline))

__attribute__((no_instrument_function, noinline, unused)) static double thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Repeats a statement for so much CPU time. A macro, so that the time is the caller's own. */
#define REPEAT_FOR(seconds, statement)                                                             \
    for (double burn_until = thread_seconds() + (seconds); thread_seconds() < burn_until;)         \
    statement

#define BURN(seconds)                                                                              \
    REPEAT_FOR(seconds,                                                                            \
               for (int burn_step = 0; burn_step < 300000; burn_step++) __asm__ volatile(""))

/* Stops the call before it from becoming a tail call. */
#define NOT_LAST() __asm__ volatile("")

#endif
