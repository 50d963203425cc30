#include "sample/team.h"

#include "record/totals.h"

#define MOST_WEIGHT 16384
/* Once a body has been timed often, it is timed once in so many samples. */
#define TIMINGS_PER_SLOWING 16
#define MOST_SLOWING 4

/* By body. Those that share a slot only disturb each other's pace. */
static THREAD_LOCAL struct pace {
    uint16_t weight;
    uint16_t skipped;
    uint32_t timings;
} paces[32];

static struct pace *pace_of(uintptr_t body)
{
    return &paces[scramble(body) % COUNT_OF(paces)];
}

void team_open(struct team *team, uintptr_t body)
{
    struct thread *thread = this_thread;
    struct pace *pace = pace_of(body);
    *team = (struct team){0};
    /* Reports know only the outermost region. */
    if (!thread || thread->open_regions++ || thread->membership.in_body || threads_paused() ||
        ++pace->skipped < pace->weight)
        return;
    team->weight = pace->skipped;
    pace->skipped = 0;
}

int64_t team_enter(const struct team *team)
{
    if (team->weight && this_thread)
        this_thread->made_task = false;
    return team->weight ? clock_ns(CLOCK_THREAD_CPUTIME_ID) : 0;
}

void team_leave(struct team *team, int64_t start_ns)
{
    if (!team->weight)
        return;
    int64_t ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns, longest = LOAD(team->longest_ns);
    if (this_thread && this_thread->made_task)
        STORE(team->has_tasks, true);
    ADD(team->threads, 1);
    ADD(team->work_ns, ns);
    while (ns > longest && !__atomic_compare_exchange_n(&team->longest_ns, &longest, ns, false,
                                                        __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
        ;
}

static void record(struct thread *thread, const struct team *team, uintptr_t body,
                   uintptr_t library)
{
    /* The stack of a sample at the start of the body: under our wrapper, under the library. */
    const uintptr_t inner[] = {body, (uintptr_t)record, library};
    struct stack *stack = &thread->stack;
    stack_start(stack, 0);
    for (size_t i = 0; i < COUNT_OF(inner); i++) {
        const struct module *module = module_at(inner[i]);
        if (!module)
            return;
        stack_push(stack, SFP_ADDRESS(module->number, inner[i] - module->placement.bias), 0);
    }
    struct registers registers;
    registers_capture(&registers);
    node_id node = thread_unwind(thread, &registers);
    int64_t now_ns = totals_age_ns(), longest_ns = team->weight * team->longest_ns;
    struct period now = {now_ns - team->longest_ns, now_ns};
    tree_add(&thread->cpu, node, SFP_METRIC_TEAM_WORK, team->weight * team->work_ns, 0, now);
    tree_add(&thread->cpu, node, SFP_METRIC_TEAM_LONGEST, longest_ns, 0, now);
    tree_add(&thread->cpu, node, SFP_METRIC_TEAM_HELD, team->threads * longest_ns, 0, now);
}

void team_close(struct team *team, uintptr_t body, uintptr_t library)
{
    struct thread *thread = this_thread;
    if (!thread || !thread->open_regions)
        return; /* the body forked */
    thread->open_regions--;
    if (!team->weight)
        return;
    /* Timing a run costs as much as a sample, so short ones are timed no more often. */
    struct pace *pace = pace_of(body);
    int64_t slowing = smaller(1 + pace->timings++ / TIMINGS_PER_SLOWING, MOST_SLOWING);
    pace->weight = smaller(slowing * thread->interval_ns / (team->longest_ns + 1), MOST_WEIGHT);
    if (team->has_tasks)
        return;
    uint64_t mask = signals_block();
    record(thread, team, body, library);
    signals_restore(mask);
}
