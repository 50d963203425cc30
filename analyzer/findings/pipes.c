/* The stage that holds a pipe up. */
#include "findings/kinds.h"

#include <math.h>
#include <string.h>

/* Of the wall time of all runs. */
#define BOTTLENECK_SHARE 0.15
#define LEAST_GAIN_SECONDS 0.1

/* The pipes that one program holds up. */
struct culprit {
    const struct flow *worst;
    double worst_gain;
    uint32_t pipes;
    double busy;
    double starved; /* the other stages' waiting on the pipe */
    const char *name;
    struct tally saving;
};
typedef VEC(struct culprit) culprits;

/* The program that does a stage's work, which its first word may only start. */
static const char *worker_name(const struct stage *stage)
{
    VEC_EACH (started, stage->started)
        if (2 * started->cpu_seconds > stage->cpu_seconds)
            return started->name;
    return stage->name;
}

static void add_pipe(culprits *list, struct map *by_name, const struct flow *flow)
{
    if (flow->bottleneck == NONE)
        return;
    const struct stage *stages = flow->stages.items;
    const struct stage *slow = &stages[flow->bottleneck];
    uint32_t *slot = map_slot(by_name, (uintptr_t)worker_name(slow), 0);
    if (*slot >= list->count) {
        *slot = list->count;
        VEC_PUSH(*list)->name = worker_name(slow);
    }
    struct culprit *culprit = &list->items[*slot];

    uint32_t first = flow->bottleneck;
    while (stages[first].piped)
        first--;
    double next_busiest = 0;
    for (uint32_t i = first; i < flow->stages.count && (i == first || stages[i].piped); i++) {
        if (i == flow->bottleneck)
            continue;
        next_busiest = fmax(next_busiest, stage_busy_seconds(&stages[i]));
        culprit->starved += stages[i].waits[WAIT_PIPE_READ] + stages[i].waits[WAIT_PIPE_WRITE];
    }
    double gain = stage_busy_seconds(slow) - next_busiest;
    if (gain >= culprit->worst_gain) {
        culprit->worst = flow;
        culprit->worst_gain = gain;
    }
    culprit->pipes++;
    culprit->busy += stage_busy_seconds(slow);
    tally_add(&culprit->saving, SAVED_AROUND, slow->process, gain);
}

static const char *name_pipes(struct profile *profile, const struct culprit *culprit)
{
    const char *target = culprit->worst->target;
    if (culprit->pipes > 1)
        return intern_format(&profile->strings, "%u pipes%s%s", culprit->pipes,
                             target ? ", such as that of " : "", target ? target : "");
    return target ? intern_format(&profile->strings, "the pipe of %s", target) : "its pipe";
}

static uint32_t program_named(const struct profile *profile, const char *name)
{
    VEC_EACH (program, profile->programs)
        if (strcmp(program->name, name) == 0)
            return VEC_INDEX(profile->programs, program);
    return NONE;
}

/* The finding about a program's code that could gain most, or NULL. */
static const struct finding *best_finding_on(const struct profile *profile, uint32_t program)
{
    const struct finding *best = NULL;
    VEC_EACH (finding, profile->findings)
        if (finding->function != NONE && program_of(profile, finding->function) == program &&
            finding->gain_seconds > (best ? best->gain_seconds : 0))
            best = finding;
    return best;
}

static void add_culprit(struct profile *profile, const struct culprit *culprit)
{
    const char *evidence = intern_format(
        &profile->strings,
        "%s holds up %s: it was busy for %.2f s while the other stages waited %.2f s on it. Only "
        "a faster %s will help",
        culprit->name, name_pipes(profile, culprit), culprit->busy, culprit->starved,
        culprit->name);
    uint32_t program = program_named(profile, culprit->name);
    const struct finding *cause = best_finding_on(profile, program);
    if (cause == NULL) {
        offer_tuning(profile, program,
                     add_finding(profile, "pipe-bottleneck", NONE, &culprit->saving,
                                 "%s: tune it, or run it in parallel with split=.", evidence));
        return;
    }
    /* It has no advice of its own to gain by, and so comes after the finding that has. */
    double gain = fmin(cause->gain_seconds, elapsed_gain(profile, &culprit->saving));
    add_finding(profile, "pipe-bottleneck", NONE, NULL, "%s: see the finding '%s'.", evidence,
                cause->kind)
        ->gain_seconds = gain;
}

void find_pipe_bottleneck(struct profile *profile)
{
    culprits list = {0};
    struct map by_name = {0};
    VEC_EACH (flow, profile->flows)
        add_pipe(&list, &by_name, flow);
    VEC_EACH (flow, profile->pipelines)
        add_pipe(&list, &by_name, flow);
    VEC_EACH (culprit, list) {
        double gain = tally_total(&culprit->saving);
        if (gain >= BOTTLENECK_SHARE * profile->wall_seconds && gain >= LEAST_GAIN_SECONDS &&
            culprit->starved >= gain / 2)
            add_culprit(profile, culprit);
        tally_deinit(&culprit->saving);
    }
    map_deinit(&by_name);
    VEC_FREE(list);
}
