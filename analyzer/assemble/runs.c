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

/* A program that escaped is worth a warning from this much CPU time on. */
#define ESCAPE_SECONDS 0.01

/* The part of a record's time that is selected. `owner` takes it. */
static void add_to_record(struct assembly *assembly, uint32_t index, const struct process *owner,
                          const char *program, double time)
{
    const struct record *record = &assembly->recording->records.items[index];
    struct span whole = lineage_span(assembly->lineage, record->start_ns, record->wall_ns);
    add_unrecorded_time(assembly, owner, program, selected_part(assembly->selection, whole),
                        time * selected_share(assembly->selection, whole));
}

/* One warning for each program, over all records. */
static void warn_of_escapes(struct profile *profile, const struct escape *escapes, uint32_t count)
{
    struct map index = {0};
    VEC(struct escape) sums = {0};
    for (uint32_t i = 0; i < count; i++) {
        const struct escape *escape = &escapes[i];
        uint32_t *slot = map_slot(&index, (uintptr_t)escape->name, escape->unpreloaded);
        if (*slot >= sums.count) {
            *slot = sums.count;
            *VEC_PUSH(sums) = (struct escape){NONE, escape->name, escape->unpreloaded, true, 0};
        }
        sums.items[*slot].timed &= escape->timed;
        sums.items[*slot].cpu_seconds += escape->cpu_seconds;
    }
    VEC_EACH (sum, sums) {
        const char *cause =
            sum->unpreloaded
                ? "its environment had lost sfprof's LD_PRELOAD or " SFP_ENV_FOLDER
                  "; have whatever starts it pass them on"
                : "it is static, set-user-ID, 32-bit or built on musl, or could not write its file";
        if (sum->cpu_seconds >= ESCAPE_SECONDS)
            profile_warn(profile,
                         "%s was not recorded, and its %.2f s of CPU time%s are " MARK_UNRECORDED
                         ": %s",
                         sum->name, sum->cpu_seconds, sum->timed ? "" : " or more", cause);
        else if (!sum->timed)
            profile_warn(profile, "%s was not recorded, and its time is not known: %s", sum->name,
                         cause);
    }
    VEC_FREE(sums);
    map_deinit(&index);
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
    AUTO_FREE double *named = allocate(recording->records.count, sizeof *named);
    VEC(struct escape) selected = {0};
    VEC_EACH (escape, assembly->lineage->escapes) {
        uint32_t record = escape->record;
        if (busiest[record] == NULL)
            continue;
        *VEC_PUSH(selected) = *escape;
        named[record] += escape->cpu_seconds;
        add_to_record(assembly, record, busiest[record], escape->name, escape->cpu_seconds);
    }
    warn_of_escapes(assembly->profile, selected.items, selected.count);
    VEC_FREE(selected);
    for (uint32_t i = 0; i < recording->records.count; i++)
        if (busiest[i] && assembly->lineage->unrecorded[i] > named[i])
            add_to_record(assembly, i, busiest[i], NULL,
                          assembly->lineage->unrecorded[i] - named[i]);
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

static void add_spreads_over_runs(struct assembly *assembly)
{
    struct profile *profile = assembly->profile;
    const struct sum *sums = assembly->by_run.items;
    /* A list for each run, of indices + 1. */
    AUTO_FREE uint32_t *first = allocate(profile->runs, sizeof *first);
    AUTO_FREE uint32_t *next = allocate(assembly->by_run.count, sizeof *next);
    for (uint32_t i = assembly->by_run.count; i-- > 0;) {
        next[i] = first[sums[i].group];
        first[sums[i].group] = i + 1;
    }
    AUTO_FREE double *in_run = allocate(profile->functions.count, sizeof *in_run);
    for (uint32_t run = 0; run < profile->runs; run++) {
        double cpu = 0;
        for (uint32_t at = first[run]; at; at = next[at - 1])
            in_run[sums[at - 1].item] += sums[at - 1].seconds;
        for (uint32_t at = first[run]; at; at = next[at - 1]) {
            uint32_t function = sums[at - 1].item;
            if (in_run[function] > 0)
                spread_add(&profile->functions.items[function].over_runs, in_run[function]);
            cpu += in_run[function];
            in_run[function] = 0;
        }
        spread_add(&profile->cpu_over_runs, cpu);
    }
}

static void add_spreads(struct assembly *assembly)
{
    struct profile *profile = assembly->profile;
    add_spreads_over_runs(assembly);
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
