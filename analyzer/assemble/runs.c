/* Figures over whole runs and ranks. */
#include "assemble/assembly.h"

#include <math.h>

/* The time from the first start to the last end. */
struct extent {
    bool begun;
    double start;
    double end;
};

static void extend(struct extent *extent, double start, double length)
{
    extent->start = extent->begun ? fmin(extent->start, start) : start;
    extent->end = extent->begun ? fmax(extent->end, start + length) : start + length;
    extent->begun = true;
}

/* The kernel also charges for exits, and for programs that the runtime cannot enter. */
static void add_unrecorded(struct assembly *assembly)
{
    const struct recording *recording = assembly->recording;
    const struct profile *profile = assembly->profile;
    AUTO_FREE const struct process **busiest = allocate(recording->records.count, sizeof *busiest);
    for (uint32_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        uint32_t record = assembly->lineage->ancestry[i].record;
        if (record == NONE)
            continue;
        if (!busiest[record] || process->cpu_seconds > busiest[record]->cpu_seconds)
            busiest[record] = process;
    }
    for (uint32_t i = 0; i < recording->records.count; i++) {
        if (busiest[i] == NULL)
            continue;
        struct process owner = *busiest[i];
        owner.rank = -1;
        const struct record *record = &recording->records.items[i];
        struct span whole = lineage_span(assembly->lineage, record->start_ns, record->wall_ns);
        add_stackless(assembly, &owner, MARK_UNRECORDED,
                      selected_share(assembly->selection, whole) *
                          assembly->lineage->unrecorded[i]);
    }
}

static void add_wall_times(struct assembly *assembly)
{
    struct profile *profile = assembly->profile;
    AUTO_FREE struct extent *runs = allocate(profile->runs, sizeof *runs);
    AUTO_FREE struct extent *ranks = allocate(profile->processes.count, sizeof *ranks);
    AUTO_FREE uint32_t *rank_of = allocate(profile->processes.count, sizeof *rank_of);
    struct map by_run_and_rank = {0};
    for (uint32_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        extend(&runs[process->run], process->start_seconds, process->wall_seconds);
        uint32_t index = assembly->lineage->ancestry[i].record;
        if (index != NONE && assembly->lineage->whole_runs) {
            const struct record *record = &assembly->recording->records.items[index];
            struct span span = selected_span(assembly, record->start_ns, record->wall_ns);
            extend(&runs[process->run], span.start, span.length);
        }
        if (process->rank < 0)
            continue;
        uint32_t *first = map_slot(&by_run_and_rank, process->run, (uint32_t)process->rank);
        *first = *first == NONE ? i : *first;
        rank_of[*first] = map_get(&assembly->ranks, (uint32_t)process->rank, 0);
        extend(&ranks[*first], process->start_seconds, process->wall_seconds);
    }
    map_deinit(&by_run_and_rank);
    for (uint32_t i = 0; i < profile->processes.count; i++)
        if (ranks[i].begun)
            profile->ranks.items[rank_of[i]].wall_seconds += ranks[i].end - ranks[i].start;
    for (uint32_t i = 0; i < profile->runs; i++) {
        profile->wall_seconds += runs[i].end - runs[i].start;
        spread_add(&profile->wall_over_runs, runs[i].end - runs[i].start);
    }
}

static void add_spreads(struct assembly *assembly)
{
    struct profile *profile = assembly->profile;
    AUTO_FREE double *cpu = allocate(profile->runs, sizeof *cpu);
    VEC_EACH (sum, assembly->by_run.sums) {
        spread_add(&profile->functions.items[sum->item].over_runs, sum->seconds);
        cpu[sum->group] += sum->seconds;
    }
    for (uint32_t i = 0; i < profile->runs; i++)
        spread_add(&profile->cpu_over_runs, cpu[i]);
    VEC_EACH (sum, assembly->by_rank.sums)
        spread_add(&profile->functions.items[sum->item].over_ranks, sum->seconds);
    VEC_EACH (function, profile->functions) {
        spread_pad(&function->over_runs, profile->runs);
        spread_pad(&function->over_ranks, profile->ranks.count);
    }
}

static void add_machine(struct assembly *assembly)
{
    struct profile *profile = assembly->profile;
    const struct record *longest = NULL;
    for (uint32_t i = 0; i < profile->processes.count; i++) {
        uint32_t index = assembly->lineage->ancestry[i].record;
        if (index == NONE || assembly->recording->records.items[index].machine.cores == 0)
            continue;
        const struct record *record = &assembly->recording->records.items[index];
        profile->machines_differ |= longest && (longest->machine.cpu != record->machine.cpu ||
                                                longest->machine.cores != record->machine.cores);
        longest = longest && longest->wall_ns >= record->wall_ns ? longest : record;
    }
    if (longest) {
        profile->machine = longest->machine;
        profile->variables = longest->variables;
    }
}

void add_runs(struct assembly *assembly)
{
    assembly->profile->runs = assembly->lineage->runs;
    if (assembly->lineage->whole_runs)
        add_unrecorded(assembly);
    add_wall_times(assembly);
    add_spreads(assembly);
    add_machine(assembly);
}
