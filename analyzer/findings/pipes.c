/* The stage that holds a pipe up. */
#include "findings/kinds.h"

#include <math.h>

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
    double gain;
};
typedef VEC(struct culprit) culprits;

static void add_pipe(culprits *list, struct map *by_name, const struct flow *flow)
{
    if (flow->bottleneck == NONE)
        return;
    const struct stage *stages = flow->stages.items;
    const struct stage *slow = &stages[flow->bottleneck];
    uint32_t *slot = map_slot(by_name, (uintptr_t)slow->name, 0);
    if (*slot >= list->count) {
        *slot = list->count;
        VEC_PUSH(*list);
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
    culprit->gain += gain;
}

static const char *name_pipes(struct profile *profile, const struct culprit *culprit)
{
    const char *target = culprit->worst->target;
    if (culprit->pipes > 1)
        return intern_format(&profile->strings, "%u pipes%s%s", culprit->pipes,
                             target ? ", such as that of " : "", target ? target : "");
    return target ? intern_format(&profile->strings, "the pipe of %s", target) : "its pipe";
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
        if (culprit->gain < BOTTLENECK_SHARE * profile->wall_seconds ||
            culprit->gain < LEAST_GAIN_SECONDS || culprit->starved < culprit->gain / 2)
            continue;
        const struct flow *flow = culprit->worst;
        add_finding(
            profile, "pipe-bottleneck", NONE, culprit->gain,
            "%s holds up %s: it was busy for %.2f s while the other stages waited %.2f s on "
            "it. Only a faster %s will help: tune it, or run it in parallel with split=. It "
            "could save up to %.2f s of wall time.",
            flow->stages.items[flow->bottleneck].name, name_pipes(profile, culprit), culprit->busy,
            culprit->starved, flow->stages.items[flow->bottleneck].name, culprit->gain);
    }
    map_deinit(&by_name);
    VEC_FREE(list);
}
