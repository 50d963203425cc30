#include "plan/schedule.h"

#include <math.h>

/* Tasks that end closer together than this end at once. */
#define INSTANT 1e-9
#define SLOWDOWN_PRECISION 1e-6
enum { SLOWDOWN_ROUNDS = 200 };

/* A task that is running, or SCons as it prepares one. */
struct activity {
    uint32_t task;
    bool preparing;
    double left;   /* seconds, if it had the cores to itself */
    double demand; /* the cores that it would keep busy then */
    double rate;   /* of its progress now, up to 1 */
};

struct node {
    VEC(struct activity) activities;
    double bytes;
    double time;     /* up to which `left` is reckoned */
    double next_end; /* of any activity, while the rates hold */
    bool changed;    /* so that the rates no longer hold */
};

struct simulation {
    const struct schedule *schedule;
    double time;
    uint32_t running; /* or being prepared */
    uint32_t finished;
    bool preparing;
    double peak_bytes;
    uint32_t *unmet;       /* by task: its needs that have not ended */
    index_list *followers; /* by task: those that need it */
    index_list ready;      /* a heap, least first */
    VEC(struct node) nodes;
};

static void push_ready(index_list *heap, uint32_t task)
{
    uint32_t at = heap->count;
    VEC_PUSH(*heap);
    for (; at > 0 && heap->items[(at - 1) / 2] > task; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = task;
}

static uint32_t pop_ready(index_list *heap)
{
    uint32_t first = heap->items[0];
    uint32_t moved = heap->items[--heap->count];
    uint32_t at = 0;
    for (uint32_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
        child += child + 1 < heap->count && heap->items[child + 1] < heap->items[child];
        if (moved <= heap->items[child])
            break;
        heap->items[at] = heap->items[child];
    }
    heap->items[at] = moved;
    return first;
}

/* On a crowded node all computing is slowed by one factor, at which the cores just suffice. Time
 * spent blocked is not slowed. */
static void share_cores(struct node *node, uint32_t cores)
{
    double slowdown = 1;
    for (int round = 0; round < SLOWDOWN_ROUNDS; round++) {
        double used = 0;
        VEC_EACH (activity, node->activities) {
            activity->rate =
                1 / (1 + (activity->demand < 1 ? activity->demand : 1) * (slowdown - 1));
            used += activity->demand * activity->rate;
        }
        if (cores == 0 || used <= cores * (1 + SLOWDOWN_PRECISION))
            break;
        slowdown *= used / cores;
    }
    node->next_end = INFINITY;
    VEC_EACH (activity, node->activities) {
        double end = node->time + activity->left / activity->rate;
        node->next_end = end < node->next_end ? end : node->next_end;
    }
    node->changed = false;
}

/* Brings a node up to the present, before its activities change. */
static struct node *catch_up(struct simulation *simulation, uint32_t index)
{
    struct node *node = &simulation->nodes.items[index];
    if (simulation->time > node->time)
        VEC_EACH (activity, node->activities)
            activity->left -= (simulation->time - node->time) * activity->rate;
    node->time = simulation->time;
    node->changed = true;
    return node;
}

static void start(struct simulation *simulation, uint32_t index)
{
    const struct task *task = &simulation->schedule->tasks.items[index];
    struct node *node = catch_up(simulation, task->node);
    double time = fmax(task->seconds, INSTANT);
    *VEC_PUSH(node->activities) =
        (struct activity){index, false, time, task->cpu_seconds / time, 1};
    node->bytes += (double)task->peak_bytes;
    simulation->peak_bytes = fmax(simulation->peak_bytes, node->bytes);
}

static void start_ready(struct simulation *simulation)
{
    const struct schedule *schedule = simulation->schedule;
    while (!simulation->preparing && simulation->running < schedule->jobs &&
           simulation->ready.count > 0) {
        uint32_t task = pop_ready(&simulation->ready);
        simulation->running++;
        simulation->preparing = schedule->flow_seconds > 0 && !schedule->tasks.items[task].is_free;
        if (!simulation->preparing) {
            start(simulation, task);
            continue;
        }
        struct node *home = catch_up(simulation, 0);
        *VEC_PUSH(home->activities) = (struct activity){task, true, schedule->flow_seconds, 1, 1};
    }
}

static void finish(struct simulation *simulation, struct node *node, uint32_t task)
{
    node->bytes -= (double)simulation->schedule->tasks.items[task].peak_bytes;
    simulation->running--;
    simulation->finished++;
    VEC_EACH (follower, simulation->followers[task])
        if (--simulation->unmet[*follower] == 0)
            push_ready(&simulation->ready, *follower);
}

static void end_activities(struct simulation *simulation, uint32_t index)
{
    struct node *node = catch_up(simulation, index);
    /* The clock's own rounding grows with it. */
    double instant = INSTANT + 1e-12 * simulation->time;
    uint32_t prepared = NONE;
    for (uint32_t i = node->activities.count; i-- > 0;) {
        struct activity activity = node->activities.items[i];
        if (activity.left > instant)
            continue;
        node->activities.items[i] = node->activities.items[--node->activities.count];
        if (activity.preparing)
            prepared = activity.task;
        else
            finish(simulation, node, activity.task);
    }
    if (prepared != NONE) {
        simulation->preparing = false;
        start(simulation, prepared);
    }
}

/* Moves on to the next end of an activity. */
static void advance(struct simulation *simulation)
{
    double next = INFINITY;
    VEC_EACH (node, simulation->nodes) {
        if (node->changed)
            share_cores(node, simulation->schedule->cores);
        next = node->next_end < next ? node->next_end : next;
    }
    simulation->time = next;
    /* SCons's node comes last, so that what it starts does not overlap what ends now. */
    for (uint32_t i = simulation->nodes.count; i-- > 0;)
        if (simulation->nodes.items[i].next_end <= next + INSTANT)
            end_activities(simulation, i);
}

bool schedule_run(const struct schedule *schedule, struct outcome *outcome, struct error *error)
{
    const uint32_t count = schedule->tasks.count;
    AUTO_FREE uint32_t *unmet = allocate(count, sizeof *unmet);
    AUTO_FREE index_list *followers = allocate(count, sizeof *followers);
    struct simulation simulation = {.schedule = schedule, .unmet = unmet, .followers = followers};
    for (uint32_t i = 0; i < count; i++) {
        const struct task *task = &schedule->tasks.items[i];
        while (simulation.nodes.count <= task->node)
            VEC_PUSH(simulation.nodes)->next_end = INFINITY;
        VEC_EACH (need, task->needs)
            *VEC_PUSH(followers[*need]) = i;
        unmet[i] = task->needs.count;
        if (unmet[i] == 0)
            push_ready(&simulation.ready, i);
    }
    for (start_ready(&simulation); simulation.running > 0; start_ready(&simulation))
        advance(&simulation);
    *outcome = (struct outcome){schedule->start_seconds + simulation.time,
                                (uint64_t)fmin(simulation.peak_bytes, (double)(INT64_MAX / 2))};

    for (uint32_t i = 0; i < count; i++)
        VEC_FREE(followers[i]);
    VEC_EACH (node, simulation.nodes)
        VEC_FREE(node->activities);
    VEC_FREE(simulation.nodes);
    VEC_FREE(simulation.ready);
    return simulation.finished == count ||
           fail(error, "%u Flows can never start, as they need each other in a circle",
                count - simulation.finished);
}

void schedule_deinit(struct schedule *schedule)
{
    VEC_EACH (task, schedule->tasks)
        VEC_FREE(task->needs);
    VEC_FREE(schedule->tasks);
}
