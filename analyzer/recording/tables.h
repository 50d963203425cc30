/* The bulk of a process: its stacks, samples and counts of calls. A survey has hundreds of
 * thousands of processes, so a recording holds these folded, in about a quarter of the room. */
#ifndef SFPROF_RECORDING_TABLES_H
#define SFPROF_RECORDING_TABLES_H

#include "base/memory.h"
#include "model/metric.h"

/* A node of a thread's stacks. Its parent comes before it. */
struct node {
    uint32_t branch;
    uint32_t parent;
    uint32_t thread;
};

/* So much of a metric under one stack, in one thread and one stretch of time. */
struct sample {
    uint32_t node; /* NONE for CPU time that the kernel charged and no stack has */
    enum metric metric;
    double value;
    float start;  /* in seconds from the start of its process */
    float end;    /* negative if its time is not known, or was not asked for */
    double count; /* how often the stack was seen */
};

struct count {
    uint32_t pair; /* among the recording's call pairs */
    uint64_t calls;
};

/* Starts zeroed, and may be filled again and again. */
struct tables {
    VEC(struct node) nodes;
    VEC(struct sample) samples;
    VEC(struct count) counts;
};

void tables_clear(struct tables *tables);
void tables_deinit(struct tables *tables);

/* Loses nothing. The caller frees the result. */
uint8_t *tables_fold(const struct tables *tables);
/* Replaces what the tables hold. NULL unfolds to nothing. */
void tables_unfold(struct tables *tables, const uint8_t *folded);

#endif
