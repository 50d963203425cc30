/* The steps that turn a recording and its names into a profile, in their order. */
#ifndef SFPROF_ASSEMBLE_ASSEMBLY_H
#define SFPROF_ASSEMBLE_ASSEMBLY_H

#include "assemble/lineage.h"
#include "assemble/stacks.h"
#include "base/tally.h"

enum mpi_time { IN_ANY_CALL, AWAITING_PEERS };

/* Calls of MPI, until all processes are in. */
struct exchange_sums {
    struct map calls;
    struct map peers; /* by call and rank */
    struct tally by_call_and_rank;
    struct tally by_rank_and_peer; /* the rank by its index, and the peer by its number */
    struct tally by_rank;          /* an enum mpi_time, and the rank by its number */
};

struct assembly {
    struct profile *profile;
    const struct recording *recording;
    const struct selection *selection;
    const struct lineage *lineage;
    struct catalog catalog;
    struct stacks stacks;
    const uint8_t *stretches;
    struct tables tables;    /* of the process that is being added */
    uint64_t *calls_by_pair; /* among the recording's call pairs */
    uint64_t *calls_by_process;
    VEC(struct sum) by_run; /* self time of functions; a pair may recur */
    struct tally by_rank;   /* likewise */
    struct map ranks;
    struct map waits;
    struct map instructions;
    struct map sighted; /* by program: how many of its images had their snapshots read */
    struct exchange_sums exchanges;
};

/* The selected part of a process's life, or a record's. */
static inline struct span selected_span(const struct assembly *assembly, uint64_t start_ns,
                                        uint64_t wall_ns)
{
    return selected_part(assembly->selection, lineage_span(assembly->lineage, start_ns, wall_ns));
}

/* processes.c: a process for each image, and its time by way of add_samples. Frees the images'
 * tables as it goes. */
void add_processes(struct assembly *assembly, struct recording *recording);
/* samples.c: an image's samples. `rank` may be NULL. */
void add_samples(struct assembly *assembly, const struct image *image, struct process *process,
                 struct rank *rank);
/* samples.c: CPU time of a record that no process has. `program` is the one that escaped, or NULL.
 */
void add_unrecorded_time(struct assembly *assembly, const struct process *process,
                         const char *program, struct span span, double time);
/* sightings.c: what an image's snapshots say of the instructions that add_samples found. */
void add_sightings(struct assembly *assembly, const struct image *image);
/* threads.c: whether each branch is work, or a pool's spinning. The caller frees the result. */
uint8_t *stretches_of_branches(const struct recording *recording);
/* threads.c: once the process has its samples. `region_seconds` is its main thread's CPU time in
 * OpenMP regions. */
struct teamwork find_teamwork(const struct assembly *assembly, const struct image *image,
                              const struct process *process, double region_seconds);
/* exchanges.c: the figures of MPI calls over ranks. It frees the assembly's `exchanges`. */
void sum_exchanges(struct assembly *assembly);
/* rank_groups.c */
void add_rank_groups(struct assembly *assembly);
/* calls.c: `calls` has a count for each of the recording's call pairs. */
void add_calls(struct catalog *catalog, const uint64_t *calls);
/* runs.c: what the kernel charged beyond the processes, and figures over runs and ranks. */
void add_runs(struct assembly *assembly);
/* totals.c: the figures of functions, arcs, lines and modules, from those of frames. */
void add_totals(struct catalog *catalog);
/* allocations.c: the lines that asked for memory, from the frames. */
void add_allocations(struct profile *profile);
/* gaps.c: warns of what the recording lacks. Gives whether whole processes were lost. */
bool add_gaps(struct assembly *assembly);
/* calls.c: decides which counts are exact, once all functions and arcs are there. */
void settle_counts(struct catalog *catalog, bool processes_lost);
/* flows.c */
void add_flows(struct assembly *assembly);
/* overlap.c: elapsed time, and the peak memory of each Flow and of the whole. */
void add_overlap(struct assembly *assembly);
/* work.c: each Flow without the cost of recording, and without its queueing for cores. */
void add_work(struct assembly *assembly);
/* graph.c: what each Flow needs, and the critical path. */
void add_graph(struct profile *profile);
/* families.c */
void add_families(struct profile *profile);

#endif
