/* Joining the recorded Flows to SCons's graph, and finding its critical path. */
#include "assemble/assembly.h"

/* A step has several Flows where it has several commands, or was repeated. */
static void add_to_step(struct build_step *step, const struct work *part)
{
    struct work *work = &step->work;
    work->seconds += part->seconds / step->repeats;
    work->cpu_seconds += part->cpu_seconds / step->repeats;
    work->spin_seconds += part->spin_seconds / step->repeats;
    work->parallel_seconds += part->parallel_seconds / step->repeats;
    work->team_seconds += part->team_seconds / step->repeats;
    work->threads = part->threads;
    work->peak_bytes = part->peak_bytes > work->peak_bytes ? part->peak_bytes : work->peak_bytes;
    step->timed = true;
}

static void join_steps(struct profile *profile)
{
    struct build *build = &profile->build;
    struct map by_target = {0};
    VEC_EACH (step, build->steps)
        if (step->is_flow)
            *map_slot(&by_target, (uintptr_t)step->target, 0) = VEC_INDEX(build->steps, step);
    VEC_EACH (flow, profile->flows) {
        flow->step = map_get(&by_target, (uintptr_t)flow->target, 0);
        if (flow->step == NONE)
            continue;
        add_to_step(&build->steps.items[flow->step], &flow->work);
        build->steps.items[flow->step].flow = VEC_INDEX(profile->flows, flow);
    }
    map_deinit(&by_target);
}

/* `seen_by` holds, for each step, the last Flow that reached it, counted from 1. */
static void find_needs(struct profile *profile, struct flow *flow, uint32_t *seen_by)
{
    const struct build_step *steps = profile->build.steps.items;
    uint32_t number = VEC_INDEX(profile->flows, flow) + 1;
    index_list open = {0};
    *VEC_PUSH(open) = flow->step;
    for (uint32_t i = 0; i < open.count; i++)
        VEC_EACH (need, steps[open.items[i]].needs) {
            if (seen_by[*need] == number)
                continue;
            seen_by[*need] = number;
            if (steps[*need].flow == NONE)
                *VEC_PUSH(open) = *need;
            else
                *VEC_PUSH(flow->needs) = steps[*need].flow;
        }
    VEC_FREE(open);
}

static void find_critical_path(struct profile *profile)
{
    struct build *build = &profile->build;
    AUTO_FREE double *ends = allocate(build->steps.count, sizeof *ends);
    AUTO_FREE uint32_t *before = allocate(build->steps.count, sizeof *before);
    AUTO_FREE bool *on_path = allocate(build->steps.count, sizeof *on_path);
    uint32_t last = NONE;
    for (uint32_t i = 0; i < build->steps.count; i++) {
        before[i] = NONE;
        VEC_EACH (need, build->steps.items[i].needs)
            if (before[i] == NONE || ends[*need] > ends[before[i]])
                before[i] = *need;
        ends[i] = (before[i] == NONE ? 0 : ends[before[i]]) + build->steps.items[i].work.seconds;
        if (ends[i] > build->critical_seconds) {
            build->critical_seconds = ends[i];
            last = i;
        }
    }
    for (; last != NONE; last = before[last])
        on_path[last] = true;
    for (uint32_t i = 0; i < build->steps.count; i++)
        if (on_path[i] && build->steps.items[i].timed)
            *VEC_PUSH(build->critical_path) = i;
    VEC_EACH (flow, profile->flows)
        flow->critical = flow->step != NONE && on_path[flow->step];
}

void add_graph(struct profile *profile)
{
    join_steps(profile);
    AUTO_FREE uint32_t *seen_by = allocate(profile->build.steps.count, sizeof *seen_by);
    VEC_EACH (flow, profile->flows)
        if (flow->step != NONE)
            find_needs(profile, flow, seen_by);
    find_critical_path(profile);
}
