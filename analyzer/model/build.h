/* What is known of a workflow besides its samples: the machine, SCons's graph, and the work that
 * each Flow would be in a build that is not recorded. docs/plan.md says how they are used. */
#ifndef SFPROF_MODEL_BUILD_H
#define SFPROF_MODEL_BUILD_H

#include "base/map.h"
#include "base/memory.h"

#include <stdbool.h>

enum { MOST_CORES = 8192 };

/* What a job could use of its host. `cores` is 0 where the machine is not known. */
struct machine {
    const char *cpu; /* or NULL */
    uint32_t cores;
    uint64_t memory_bytes;
};

/* A command's needs with no profiler, and with the cores to itself. */
struct work {
    double seconds;
    double cpu_seconds;      /* without spinning */
    double spin_seconds;     /* CPU time of idle OpenMP and OpenBLAS threads */
    double parallel_seconds; /* the part of cpu_seconds that threads share */
    double team_seconds;     /* the part of `seconds` that they took for it */
    uint32_t threads;        /* that it was allowed, or 0 if that is not known */
    uint64_t peak_bytes;     /* of its processes together */
};

/* A trial of a Flow, alone on so many threads. */
struct timing {
    uint32_t threads;
    double seconds;
};

typedef VEC(uint32_t) index_list;

/* A command of the build: a Flow, or another such as a compilation. */
struct build_step {
    const char *target;
    index_list needs; /* earlier steps */
    bool is_flow;
    bool timed;       /* otherwise `work` is all 0 */
    bool cut_by_jobs; /* -j cuts it into pieces, or it is such a piece */
    uint32_t pieces;  /* the most that -j can cut it into; 0 for a piece, and if it is not cut */
    uint32_t repeats; /* of a Profile(); otherwise 1 */
    uint32_t flow;    /* the last that was recorded for it, or NONE */
    struct work work;
    VEC(struct timing) trials; /* by rising threads */
};

/* SCons's side of a workflow. `jobs` is 0 where it is not known. */
struct build {
    uint32_t jobs;
    double start_seconds;         /* until SCons could start the first command */
    double flow_seconds;          /* SCons's own time for each command */
    double process_seconds;       /* the CPU time that recording added to each process */
    bool has_source;              /* source= was given */
    VEC(struct build_step) steps; /* in the order in which `scons -j1` runs them */
    index_list critical_path;     /* steps */
    double critical_seconds;
    const char *tuning; /* the results of the last tune=1, as a JSON object; or NULL */
    /* By the name of each program that it tried flags on: whether it chose any. */
    struct map rebuilt;
};

/* One split of the cores, and what is predicted for it. `jobs` is 0 for no plan. */
struct plan {
    uint32_t jobs; /* on all nodes together */
    uint32_t threads;
    double seconds;
    uint64_t peak_bytes; /* on the fullest node */
};

/* Whether a number from a file is a time. The limit, some thirty years, keeps all sums finite. */
static inline bool is_duration(double time)
{
    return time >= 0 && time < 1e9;
}

/* SCons's own time: its start, and its share of each command that was timed. */
double build_own_seconds(const struct build *build);
void build_deinit(struct build *build);

#endif
