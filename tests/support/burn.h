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

__attribute__((no_instrument_function, noinline, unused)) static double wall_clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Repeats a statement for so much CPU time. A macro, so that the time is the caller's own.
 * Reading the thread's clock lets a busy scheduler switch threads between ticks, where no sample
 * falls, so it is read only when the wall clock says that the time could be up. */
#define REPEAT_FOR(seconds, statement)                                                             \
    for (double burn_until = thread_seconds() + (seconds), burn_left;                              \
         (burn_left = burn_until - thread_seconds()) > 0;)                                         \
        for (double burn_wall = wall_clock_seconds() + burn_left;                                  \
             wall_clock_seconds() < burn_wall;)                                                    \
    statement

#define BURN(seconds)                                                                              \
    REPEAT_FOR(seconds,                                                                            \
               for (int burn_step = 0; burn_step < 300000; burn_step++) __asm__ volatile(""))

/* Stops the call before it from becoming a tail call. */
#define NOT_LAST() __asm__ volatile("")

#endif
