/* Figures of what ran at the same time: elapsed time, and the memory of processes together. */
#include "assemble/assembly.h"

#include <math.h>

/* Something begins to count, or with a negative amount ends. */
struct edge {
    uint32_t group;
    double time;
    double amount;
};
typedef VEC(struct edge) edges;

static void add_span(edges *list, uint32_t group, double start, double length, double amount)
{
    /* So that one which lasts no time still ends after it begins. */
    double end = nextafter(start + length, INFINITY);
    *VEC_PUSH(*list) = (struct edge){group, start, amount};
    *VEC_PUSH(*list) = (struct edge){group, end, -amount};
}

static int in_order(const void *left, const void *right)
{
    const struct edge *one = left;
    const struct edge *other = right;
    int order = COMPARE(one->group, other->group);
    order = order ? order : COMPARE(one->time, other->time);
    return order ? order : COMPARE(one->amount, other->amount);
}

static void add_elapsed(struct assembly *assembly)
{
    struct profile *profile = assembly->profile;
    edges list = {0};
    VEC_EACH (process, profile->processes)
        add_span(&list, 0, process->start_seconds, process->wall_seconds, 1);
    if (assembly->lineage->whole_runs) {
        VEC_EACH (flow, profile->flows)
            add_span(&list, 0, flow->start_seconds, flow->wall_seconds, 1);
        VEC_EACH (flow, profile->pipelines)
            add_span(&list, 0, flow->start_seconds, flow->wall_seconds, 1);
    }
    VEC_SORT(list, in_order);
    double running = 0;
    VEC_EACH (edge, list) {
        profile->elapsed_seconds += running > 0 ? edge->time - edge[-1].time : 0;
        running += edge->amount;
    }
    VEC_FREE(list);
}

/* Each process is taken to hold its peak for all its life. */
static void add_peaks(struct assembly *assembly)
{
    struct profile *profile = assembly->profile;
    const uint32_t whole = NONE;
    edges list = {0};
    VEC_EACH (process, profile->processes) {
        uint32_t index = VEC_INDEX(profile->processes, process);
        /* Between fork and exec it has only its parent's pages. */
        if (assembly->recording->images.items[index].forked &&
            assembly->lineage->ancestry[index].replaced)
            continue;
        double bytes = (double)process->peak_bytes;
        add_span(&list, whole, process->start_seconds, process->wall_seconds, bytes);
        if (process->flow != NONE)
            add_span(&list, process->flow, process->start_seconds, process->wall_seconds, bytes);
    }
    VEC_SORT(list, in_order);
    double held = 0;
    VEC_EACH (edge, list) {
        uint64_t *peak = edge->group == whole ? &profile->peak_bytes
                                              : &profile->flows.items[edge->group].work.peak_bytes;
        held += edge->amount;
        *peak = (uint64_t)fmin(fmax((double)*peak, held), (double)(INT64_MAX / 2));
    }
    VEC_FREE(list);
}

void add_overlap(struct assembly *assembly)
{
    add_elapsed(assembly);
    add_peaks(assembly);
}
