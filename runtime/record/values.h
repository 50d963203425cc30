/* The values of one tree's stacks, in bins of time: see struct sfp_value. */
#ifndef SFPROF_VALUES_H
#define SFPROF_VALUES_H

#include "base/index.h"
#include "record/slots.h"

/* Starts zeroed. */
struct values {
    struct slots slots;
    struct index index;
    struct sfp_value *unused; /* a list of those that merging freed, linked through `value` */
    unsigned level;
};

/* Adds a value for the time from `start_ns` to `end_ns`, which count from the process's start. */
void values_add(struct values *values, uint32_t node, enum sfp_metric metric, uint64_t value,
                int64_t start_ns, int64_t end_ns);

/* A tally is a slot that never merges, so that its thread can add to it with signals open, by
 * machine_add(). It is in the bin of the time at which it was taken or last settled. Gives NULL if
 * there is no room. */
struct sfp_value *values_take_tally(struct values *values, uint32_t node, enum sfp_metric metric,
                                    int64_t now_ns);
/* Moves what a tally has gathered into the bins of that time. */
void values_settle(struct values *values, struct sfp_value *tally, int64_t start_ns,
                   int64_t end_ns);

#endif
