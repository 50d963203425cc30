/* How long SCons takes to run a set of commands. docs/plan.md describes the model. */
#ifndef SFPROF_PLAN_SCHEDULE_H
#define SFPROF_PLAN_SCHEDULE_H

#include "base/error.h"
#include "model/build.h"

struct task {
    double seconds; /* with the cores to itself */
    double cpu_seconds;
    uint64_t peak_bytes;
    uint32_t node; /* from 0, where SCons runs */
    bool is_free;  /* it only passes its needs on, and takes none of SCons's time */
    index_list needs;
};

/* Starts zeroed but for `jobs`. */
struct schedule {
    uint32_t jobs;
    uint32_t cores; /* of each node; with 0, tasks do not slow each other */
    double start_seconds;
    double flow_seconds;    /* SCons's own time before each task, for one task at a time */
    VEC(struct task) tasks; /* of those that are ready, the earliest here starts first */
};

struct outcome {
    double seconds;
    uint64_t peak_bytes; /* on the fullest node */
};

/* Fails if tasks need each other in a circle. */
bool schedule_run(const struct schedule *schedule, struct outcome *outcome, struct error *error);
void schedule_deinit(struct schedule *schedule);

#endif
