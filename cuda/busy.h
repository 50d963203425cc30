/* The time in which a device had any work: the union of intervals that come nearly in order. */
#ifndef SFPROF_CUDA_BUSY_H
#define SFPROF_CUDA_BUSY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BUSY_INTERVALS 32768

/* Starts zeroed. */
struct busy {
    uint64_t ns;
    uint64_t horizon; /* the end of the last interval that has been forgotten */
    size_t count;
    struct interval {
        uint64_t start;
        uint64_t end;
    } latest[BUSY_INTERVALS]; /* apart, and in order */
};

/* Returns false if the interval came too late to be placed. */
bool busy_add(struct busy *busy, uint64_t start, uint64_t end);

#endif
