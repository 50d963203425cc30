/* The ways to split a machine's cores into jobs and threads for a workflow. */
#ifndef SFPROF_PLAN_PLAN_H
#define SFPROF_PLAN_PLAN_H

#include "base/error.h"
#include "model/profile.h"

/* What starting a Flow on another node is taken to cost. */
#define SSH_SECONDS 0.2

/* Starts zeroed but for its limits. It points into its profile, which must outlive it. */
struct planning {
    uint32_t cores;        /* of each node */
    uint64_t memory_bytes; /* likewise */
    uint32_t nodes;        /* for pscons; 0 for scons on one machine */

    VEC(struct plan) plans; /* those that fit the memory, fastest first */
    uint32_t too_large;     /* the splits that do not */
    uint64_t least_bytes;   /* that any split needs */
    VEC(const char *) assumptions;
    struct strings strings;
};

/* One split. `jobs` is for each node. */
struct plan plan_split(const struct build *build, const struct planning *limits, uint32_t jobs,
                       uint32_t threads);
void plan_splits(const struct build *build, struct planning *planning);
/* assumptions.c: says what the plans rest on, in sentences. */
void plan_assumptions(const struct profile *profile, struct planning *planning);
void planning_deinit(struct planning *planning);

/* Gives a profile that has SCons's graph the best plan for its own machine. */
void add_best_plan(struct profile *profile);

/* How many of the build's Flows have no recording. */
uint32_t count_unrecorded(const struct build *build);
/* How many of the recorded Flows failed, or did not end. */
uint32_t count_failed(const struct profile *profile);

/* commands.c: shell text, which the caller frees. */
char *plan_command(const struct plan *plan, uint32_t nodes);
/* For a plan with nodes. */
char *plan_slurm_request(const struct plan *plan, const struct planning *planning);

#endif
