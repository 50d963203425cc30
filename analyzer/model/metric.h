/* What samples measure. A new metric is a source in the runtime, a name here and a row in
 * metric.c: the sums by function, line and arc, the filters and the exports all loop over them. */
#ifndef SFPROF_MODEL_METRIC_H
#define SFPROF_MODEL_METRIC_H

#include <stdbool.h>

enum metric {
    METRIC_CPU,
    METRIC_WAIT,
    METRIC_SYSTEM,
    METRIC_FAULTS,
    METRIC_ALLOCATED,
    METRIC_ALLOCATIONS,
    METRIC_HELD,
    METRIC_TOUCHED,
    METRICS,
    /* These describe an OpenMP region, and are not summed over stacks. See enum sfp_metric. */
    METRIC_TEAM_WORK = METRICS,
    METRIC_TEAM_LONGEST,
    METRIC_TEAM_HELD,
    /* Only activities have this: what is allocated and not yet freed is live. */
    METRIC_FREED,
    ALL_METRICS
};

enum unit { UNIT_SECONDS, UNIT_BYTES, UNIT_COUNT };

struct metric_row {
    const char *name;  /* in exports */
    const char *title; /* of a column of text; NULL if it has a table of its own */
    enum unit unit;
    int stored; /* its enum sfp_metric in a recording, or -1 */
    /* Processes do not peak together, so a peak is taken from the one that held most. */
    bool of_largest_process;
    /* Fields of a function in the JSON report, or NULL. */
    const char *self_field;
    const char *total_field;
};

extern const struct metric_row metrics[ALL_METRICS];

#define EACH_METRIC(metric) for (enum metric metric = 0; (metric) < METRICS; (metric)++)

/* A figure for each metric. */
typedef double figures[METRICS];

static inline void figures_add(figures sum, const figures more)
{
    EACH_METRIC (metric)
        sum[metric] += more[metric];
}

static inline bool figures_any(const figures some)
{
    EACH_METRIC (metric)
        if (some[metric] > 0)
            return true;
    return false;
}

#endif
