#include "sample/sampler.h"

#include "record/store.h"
#include "record/totals.h"
#include "sample/restart.h"
#include "sample/subnormal.h"

#include <signal.h>

/* The kernel looks at CPU timers once a tick. This is just under the usual tick,
 * so that none is skipped. */
#define INTERVAL_NS (7 * MS / 2)

/* A thread that has run for long needs fewer samples, since each is weighted by its time. The
 * interval doubles after this much CPU time, and again after three times as much.
 * Doubling it once more put a share of a minute's run out by over 2 points. */
#define SLOWING_NS (2 * SECOND)

typedef void signal_handler(int, siginfo_t *, void *);

static signal_handler *displaced;

static void set_timer(const struct thread *thread, int64_t first_ns)
{
    struct itimerspec times = {to_timespec(thread->interval_ns), to_timespec(first_ns)};
    SYS(timer_settime, thread->timer, 0, &times, NULL);
}

static void slow_down(struct thread *thread)
{
    int64_t age_ns = thread->charged_ns - thread->begin_cpu_ns;
    int64_t interval_ns = INTERVAL_NS << ((age_ns > SLOWING_NS) + (age_ns > 3 * SLOWING_NS));
    if (interval_ns == thread->interval_ns)
        return;
    thread->interval_ns = interval_ns;
    set_timer(thread, interval_ns);
    store_header->period_ns = larger(store_header->period_ns, interval_ns);
}

static void take_sample(struct thread *thread, const ucontext_t *context)
{
    int64_t start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    struct registers registers = {0};
    registers_from_context(&registers, context);
    bool subnormal = context_has_subnormals(&thread->unwinder.peeker, context);
    stack_start(&thread->stack, subnormal ? SFP_MARK_DENORMAL : 0);
    node_id node = thread_unwind(thread, &registers);
    thread_charge(thread, node, start_ns, 1);
    pool_note_sample(thread, node);
    allocations_settle(thread);
    snapshots_offer(&thread->snapshots, thread->cpu.owner, context);
    if (thread->samples++ % 16 == 0) {
        totals_refresh_if_stale(); /* in case there is no watcher */
        if (LOAD(arcs_diversions) & ARCS_STARVED)
            CLEAR_BITS(arcs_diversions, ARCS_STARVED);
        slow_down(thread);
    }
    thread->charged_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    tree_add_own_time(&thread->cpu, thread->charged_ns - start_ns);
}

/* A fork that takes longer than the timer's interval would never end. Each time that it starts
 * again, it is given half as long again as it has had. */
static void make_way_for_fork(struct thread *thread, const ucontext_t *context)
{
    if (!context_repeats_fork(context))
        return;
    int64_t spent_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - thread->charged_ns;
    set_timer(thread, larger(smaller(spent_ns * 3 / 2, 10 * SECOND), INTERVAL_NS));
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    if (info->si_code != SI_TIMER) {
        signal_handler *handler = LOAD(displaced);
        if (handler)
            handler(number, info, context);
    } else if (this_thread) {
        make_way_for_fork(this_thread, context);
        if (threads_paused())
            thread_charge(this_thread, 0, this_thread->charged_ns, 0); /* drops its faults */
        else
            take_sample(this_thread, context);
        context_restart_call(&this_thread->unwinder.peeker, context);
    }
}

static void remember(const struct signal_action *action)
{
    if (action->flags & SA_SIGINFO && action->handler != on_signal &&
        (uintptr_t)action->handler > (uintptr_t)SIG_IGN)
        STORE(displaced, action->handler);
}

void sampler_take_signal(void)
{
    struct signal_action before = {0};
    const struct signal_action ours = {on_signal,
                                       SA_SIGINFO | SA_RESTART | SA_ONSTACK | SIGNAL_HAS_RESTORER,
                                       machine_signal_return, UINT64_MAX};
    SYS(rt_sigaction, SAMPLE_SIGNAL, NULL, &before, sizeof ours.mask);
    if (before.handler == on_signal)
        return;
    /* First, so that no signal is lost; and again, in case it has just changed. */
    remember(&before);
    SYS(rt_sigaction, SAMPLE_SIGNAL, &ours, &before, sizeof ours.mask);
    remember(&before);
}

static int64_t tick_ns(void)
{
    struct timespec tick = {0};
    SYS(clock_getres, CLOCK_MONOTONIC_COARSE, &tick);
    return tick.tv_nsec;
}

int64_t sampler_period_ns(void)
{
    return larger(INTERVAL_NS, tick_ns());
}

void sampler_start(struct thread *thread)
{
    thread->interval_ns = INTERVAL_NS;
    sampler_take_signal();
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL};
    event._sigev_un._tid = thread->tid;
    if (SYS(timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &thread->timer) < 0) {
        thread->timer = -1;
        store_note_gap(SFP_GAP_TIMER);
        return;
    }
    /* The first sample comes at a random time. Waiting for the tick does part of that. */
    uint64_t spread = larger(INTERVAL_NS - tick_ns(), 1);
    set_timer(thread, MS / 10 + (int64_t)(scramble(thread->begin_wall_ns) % spread));
}

void sampler_stop(struct thread *thread)
{
    if (thread->timer >= 0)
        SYS(timer_delete, thread->timer);
    thread->timer = -1;
}
