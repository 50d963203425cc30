#include "sample/watcher.h"

#include "memory/heap.h"
#include "record/store.h"
#include "record/totals.h"
#include "sample/sampler.h"
#include "sample/tasks.h"
#include "sample/waits.h"

#include <linux/futex.h>
#include <sched.h>
#include <string.h>
#include <sys/prctl.h>

#define STACK_BYTES (16 * PAGE_BYTES)
/* It looks often in a young process, and seldom where no thread starts or stops waiting. */
#define SHORTEST_PERIOD_NS (2 * MS)
#define USUAL_PERIOD_NS (10 * MS)
#define STEADY_PERIOD_NS (40 * MS)
#define LONGEST_PERIOD_NS (250 * MS)
#define CHORES_PERIOD_NS (100 * MS)
#define COPY_PERIOD_NS (1 * SECOND)
/* Beyond an allowance, it takes at most 1 part in SHARE of the wall or CPU time. After
 * YOUTH_NS of that, when it has many looks to go by, it takes a quarter as much. */
#define ALLOWANCE_NS (10 * MS)
#define SHARE 200
#define YOUTH_NS (8 * SECOND)
/* It makes up for an excess over this many looks, so that one dear look hides no wait after it. */
#define INSTALMENTS 16

#ifndef SYS_close_range
#define SYS_close_range 436
#endif

static struct {
    struct lock control; /* over starting and stopping */
    struct lock round;
    int suspensions;
    int tid;  /* 0 when there is no watcher */
    int stop; /* a futex */
    bool sample_waits;
    bool finished;
    bool has_close_range;
    int64_t start_ns;
    int64_t change_ns; /* when a thread was last known to start or stop waiting */
    int64_t chores_ns;
    int64_t copy_ns;
    struct tree own_time;
} watcher;

/* Debuggers look for a pthread above it. They find zeros, and not another thread's. */
static LARGE _Alignas(64) uint8_t stack[STACK_BYTES + PAGE_BYTES];
static struct unwinder *unwinder;

/* A pipe must reach its end when the program closes it. */
static void drop_descriptors(void)
{
    enum { UNSHARE = 2 };
    if (watcher.has_close_range) {
        SYS(close_range, 0, ~0U, UNSHARE);
        return;
    }
    char status[512];
    SYS(close, 0); /* so that there is one free */
    thread_read((int)SYS(gettid), "status", status, sizeof status);
    int64_t count = text_value(status, "FDSize:");
    for (int64_t fd = count ? count : 1024; fd-- > 0;)
        SYS(close, fd);
}

static void look_at_threads(int64_t now_ns, int64_t period_ns, bool thorough)
{
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        if (watcher.sample_waits && waits_look(thread, unwinder, period_ns, thorough))
            watcher.change_ns = now_ns;
}

/* Threads that end by the bare system call leave us alone in the process. */
static bool is_alone(int *status)
{
    char stat[1024];
    file_read("/proc/self/stat", stat, sizeof stat);
    const char *threads = text_stat_field(stat, 20), *code = text_stat_field(stat, 52);
    *status = (int)(text_number(&code) >> 8);
    return *text_stat_field(stat, 3) == 'Z' && text_number(&threads) <= 2;
}

/* Whether a chore is due. Its period grows with the process's age, up to 16 times. */
static bool is_due(int64_t *last_ns, int64_t period_ns, int64_t now_ns)
{
    if (now_ns - *last_ns < period_ns + smaller((now_ns - watcher.start_ns) / 16, 15 * period_ns))
        return false;
    *last_ns = now_ns;
    return true;
}

/* Returns false if the program has ended. */
static bool do_chores(int64_t now_ns, int *status)
{
    totals_refresh_from_proc();
    heap_look_at_pages(false);
    modules_check(); /* for a dlclose that did not pass through us */
    modules_add_users();
    if (!watcher.finished && is_due(&watcher.copy_ns, COPY_PERIOD_NS, now_ns))
        store_copy(false);
    return !is_alone(status);
}

static int64_t next_period(int64_t now_ns, int64_t spent_ns)
{
    int64_t age_ns = now_ns - watcher.start_ns;
    int64_t period_ns = smaller(SHORTEST_PERIOD_NS + age_ns / 4, USUAL_PERIOD_NS);
    period_ns = larger(period_ns, smaller((now_ns - watcher.change_ns) / 8, STEADY_PERIOD_NS));
    int64_t life_ns = larger(age_ns, (int64_t)store_header->cpu_ns);
    int64_t credit_ns = life_ns - 3 * larger(life_ns - YOUTH_NS, 0) / 4;
    int64_t debt_ns = (spent_ns - ALLOWANCE_NS) * SHARE - credit_ns;
    return larger(period_ns, smaller(debt_ns / INSTALMENTS, LONGEST_PERIOD_NS));
}

static void give_up_on_waits(void)
{
    if (watcher.sample_waits)
        store_note_gap(SFP_GAP_WAITS);
}

static int watch(void *unused)
{
    (void)unused;
    drop_descriptors();
    SYS(prctl, PR_SET_NAME, "sfprof");
    int64_t period_ns = SHORTEST_PERIOD_NS, spent_ns = 0, now_ns = watcher.start_ns;
    int status = 0;
    for (bool alive = true; alive;) {
        /* At random, so as not to keep step with the program. */
        struct timespec pause =
            to_timespec(period_ns / 2 + (int64_t)(scramble(now_ns) % period_ns));
        SYS(futex, &watcher.stop, FUTEX_WAIT_PRIVATE, 0, &pause);
        if (LOAD(watcher.stop))
            break;
        lock(&watcher.round);
        now_ns = clock_ns(CLOCK_MONOTONIC);
        bool chores = is_due(&watcher.chores_ns, CHORES_PERIOD_NS, now_ns);
        look_at_threads(now_ns, period_ns, chores);
        int64_t before_ns = spent_ns;
        spent_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
        if (!threads_paused())
            tree_add_own_time(&watcher.own_time, spent_ns - before_ns);
        totals_refresh_if_stale();
        sampler_take_signal(); /* a first thread may not have passed through us */
        alive = !chores || do_chores(now_ns, &status);
        if (alive && tasks_are_scarce(chores)) {
            give_up_on_waits();
            alive = false;
        }
        period_ns = next_period(now_ns, spent_ns);
        unlock(&watcher.round);
    }
    return status;
}

static void launch(void)
{
    if (!watcher.sample_waits && !store_needs_copies())
        return;
    /* Without close_range, it starts with copies of the program's descriptors. A seccomp filter
     * that is older than that call may kill for it. */
    watcher.has_close_range = SYS(prctl, PR_GET_SECCOMP) <= 0 && SYS(close_range, ~0U, ~0U, 0) == 0;
    unsigned long flags = CLONE_VM | CLONE_FS | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM |
                          CLONE_SETTLS | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID |
                          (watcher.has_close_range ? CLONE_FILES : 0);
    watcher.stop = 0;
    if (tasks_are_scarce(true) ||
        machine_clone(flags, stack + STACK_BYTES, &watcher.tid, watch) < 0)
        give_up_on_waits();
}

/* In another pid namespace's /proc, our thread ids name nothing. */
static bool proc_is_ours(void)
{
    char name[24] = {0};
    const char *at = name;
    SYS(readlinkat, AT_FDCWD, "/proc/self", name, sizeof name - 1);
    return text_number(&at) == store_header->pid;
}

void watcher_start(bool sample_waits)
{
    memset(&watcher, 0, sizeof watcher);
    watcher.start_ns = watcher.change_ns = clock_ns(CLOCK_MONOTONIC);
    watcher.chores_ns = watcher.copy_ns = watcher.start_ns;
    unwinder = sample_waits && proc_is_ours() ? pages_new(sizeof *unwinder) : NULL;
    watcher.sample_waits = unwinder;
    if (!unwinder)
        store_note_gap(sample_waits ? SFP_GAP_WAITS : SFP_GAP_WAITS_OFF);
    launch();
}

void watcher_suspend(void)
{
    lock(&watcher.control);
    int tid = LOAD(watcher.tid);
    if (watcher.suspensions++ == 0 && tid) {
        STORE(watcher.stop, 1);
        SYS(futex, &watcher.stop, FUTEX_WAKE_PRIVATE, 1);
        while (LOAD(watcher.tid))
            SYS(futex, &watcher.tid, FUTEX_WAIT, tid);
        /* The kernel counts it as a thread for a moment longer; under a debugger, for long. */
        struct timespec moment = to_timespec(MS / 10);
        for (int i = 0; i < 5000 && SYS(tgkill, store_header->pid, tid, 0) == 0; i++)
            SYS(nanosleep, &moment, NULL);
    }
    unlock(&watcher.control);
}

void watcher_resume(void)
{
    lock(&watcher.control);
    if (--watcher.suspensions == 0)
        launch();
    unlock(&watcher.control);
}

void watcher_flush(enum sfp_state state, bool last)
{
    lock(&watcher.round);
    look_at_threads(clock_ns(CLOCK_MONOTONIC), USUAL_PERIOD_NS, true);
    for (struct thread *thread = threads_first(); thread && watcher.sample_waits;
         thread = thread->next)
        waits_finish(thread, USUAL_PERIOD_NS);
    heap_look_at_pages(true);
    totals_refresh_from_proc();
    totals_refresh();
    if (!watcher.finished) {
        STORE(store_header->state, state);
        store_copy(last);
    }
    watcher.finished |= last && state != SFP_REPLACED;
    unlock(&watcher.round);
}
