/* Time, which files hold in nanoseconds and profiles in seconds. */
#ifndef SFPROF_BASE_CLOCK_H
#define SFPROF_BASE_CLOCK_H

#include "base/memory.h"

#include <math.h>
#include <stdint.h>
#include <time.h>

static inline uint64_t nanoseconds(struct timespec time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static inline double seconds(uint64_t ns)
{
    return (double)ns / 1e9;
}

/* For sorting. Sums of the same samples can differ in their last bits, so this compares whole
 * nanoseconds. */
static inline int compare_seconds(double one, double other)
{
    return COMPARE(rint(one * 1e9), rint(other * 1e9));
}

static inline uint64_t clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return nanoseconds(now);
}

static inline double monotonic_seconds(void)
{
    return seconds(clock_ns(CLOCK_MONOTONIC));
}

#endif
