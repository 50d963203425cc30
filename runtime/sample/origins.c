#include "sample/origins.h"

#include "base/stubs.h"
#include "sample/thread.h"

#define MOST_PROBES 32

struct origin {
    long (*body)(long, long); /* stored last */
    bool taken;
    node_id node;
    const struct origin *parent; /* of the task that made it, or NULL */
};

static LARGE struct origin origins[MACHINE_TASK_STUBS];
static bool any_taken;

void origins_start(void)
{
    for (size_t i = 0; any_taken && i < COUNT_OF(origins); i++)
        origins[i].node = 0;
}

node_id origin_node(const struct origin *origin)
{
    return origin ? origin->node : 0;
}

/* NULL if there is no room. Two threads that add the same at once each get their own. */
static const struct origin *find(void *body, node_id node, const struct origin *parent)
{
    size_t first = scramble((uintptr_t)body + scramble(node));
    for (size_t i = 0; i < MOST_PROBES; i++) {
        struct origin *origin = &origins[(first + i) % COUNT_OF(origins)];
        if (LOAD(origin->body) == body && origin->node == node)
            return origin;
        if (!LOAD(origin->taken) && !__atomic_exchange_n(&origin->taken, true, __ATOMIC_SEQ_CST)) {
            any_taken = true;
            origin->node = node;
            origin->parent = parent;
            STORE(origin->body, body);
            return origin;
        }
    }
    return NULL;
}

/* Recursive tasks would each have a stack of their own. From the third level on, a task takes the
 * stack of the nearest that led to it and has the same body. */
static const struct origin *find_recursion(void *body, const struct origin *running)
{
    if (!running || !running->parent)
        return NULL;
    while (running && running->body != body)
        running = running->parent;
    return running;
}

void *origins_wrap(void *body)
{
    struct thread *thread = this_thread;
    if (!thread || !body)
        return body;
    thread->made_task = true;
    const struct origin *running = thread->membership.task;
    const struct origin *origin = find_recursion(body, running);
    const struct trace *trace = origin ? NULL : trace_here(thread);
    if (trace)
        origin = find(body, trace->node, running);
    return origin ? (void *)machine_task_stubs[origin - origins] : body;
}

/* A sample that falls between the stores sees no task. */
static void set_task(struct thread *thread, const struct origin *task, const void *frame)
{
    STORE(thread->membership.task, NULL);
    STORE(thread->membership.task_frame, frame);
    STORE(thread->membership.task, task);
}

long origins_run(long first, long second, unsigned number)
{
    const struct origin *origin = &origins[number];
    struct thread *thread = this_thread;
    if (!thread)
        return origin->body(first, second);
    const struct origin *outer = thread->membership.task;
    const void *outer_frame = thread->membership.task_frame;
    char anchor;
    set_task(thread, origin, &anchor);
    long result = origin->body(first, second);
    set_task(thread, outer, outer_frame);
    return result;
}
