/* Hot loops, set against what the machine can do. docs/roofline.md says what the figures mean. */
#ifndef SFPROF_MODEL_ROOFLINE_H
#define SFPROF_MODEL_ROOFLINE_H

#include "base/memory.h"

#include <stdbool.h>

/* Floating-point instructions work on one value, or on a vector of 16, 32 or 64 bytes. */
enum { WIDTHS = 4, MOST_LEVELS = 5 };

static inline uint32_t width_bytes(uint32_t width)
{
    return width ? 8U << width : 0;
}

/* A cache, or the memory. */
struct level {
    const char *name; /* "L1"..., "memory" */
    double bytes;     /* one thread's part of a cache; 0 for the memory */
    double bytes_per_second;
};

/* The most that so many threads did together. */
struct ceilings {
    uint32_t threads;
    uint32_t widths; /* that the processor has */
    double operations_per_second[WIDTHS];
    double flops_per_second[WIDTHS]; /* in single precision */
    double accesses_per_second;      /* loads and stores of one value, in the first cache */
    uint32_t level_count;
    struct level levels[MOST_LEVELS]; /* the nearest first, and the memory last */
};

/* A loop's work. It adds up over Flows. */
struct kernel {
    uint32_t function;
    const char *file; /* or NULL */
    uint32_t line;
    uint32_t ceilings;
    double seconds; /* of CPU time, over all its threads */
    double samples;
    double flops;
    double bytes;
    double accesses;
    double operations[WIDTHS];
    bool has_traffic;
    double traffic[MOST_LEVELS]; /* estimated bytes from each level or beyond it, but the first */

    const char *bound; /* "compute", "cache", "memory" or "latency"; NULL if it cannot be told */
    const char *limit; /* the nearest ceiling: "arithmetic", or a level's name */
    double of_limit;
    double least_seconds; /* of CPU time for its flops and traffic, with the best instructions */
};

/* Whether its time is known well enough for a rate. */
static inline bool kernel_is_timed(const struct kernel *kernel)
{
    return kernel->samples >= 10;
}

/* That of most of its arithmetic instructions; 0 for scalar ones. */
static inline uint32_t kernel_vector_bytes(const struct kernel *kernel)
{
    uint32_t most = 0;
    for (uint32_t width = 1; width < WIDTHS; width++)
        most = kernel->operations[width] > kernel->operations[most] ? width : most;
    return width_bytes(most);
}

/* CPU time that is in no kernel, or a Flow that was not counted at all. */
struct uncounted {
    const char *name; /* a function, program, library or Flow; or "" */
    const char *reason;
    double seconds; /* negative for a Flow */
};

struct roofline {
    bool measured;
    double cpu_seconds; /* of the timed runs */
    VEC(struct ceilings) ceilings;
    VEC(struct kernel) kernels;      /* longest first */
    VEC(struct uncounted) uncounted; /* longest first */
};

#endif
