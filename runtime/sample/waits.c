#include "sample/waits.h"

#include "record/store.h"
#include "record/totals.h"

#include <errno.h>

/* The most of a long wait that a kill can lose. */
#define LONGEST_UNPAID_NS (200 * MS)
/* Bounds on the waits that the watcher can have missed, in periods between its looks. */
#define FEW_PERIODS 4
#define MANY_PERIODS 16
/* In votes; see is_believed(). */
#define LEAST_LEAD 3
#define MOST_LEAD 8

/* What /proc/PID/task/TID/syscall tells of a blocked thread. */
struct blocked {
    long call; /* -1 in a page fault */
    uint64_t arguments[6];
    struct registers registers;
};

static bool read_blocked(int tid, struct blocked *blocked)
{
    char text[192];
    long length = thread_read(tid, "syscall", text, sizeof text);
    /* Yama, hidepid or the kernel's build may deny the file. A thread that has ended has no clock.
     */
    if ((length == -EACCES || length == -EPERM || length == -ENOENT) &&
        clock_ns(thread_clock(tid)) >= 0)
        store_note_gap(SFP_GAP_WAITS);
    if (length <= 0 || text_after(text, "running"))
        return false;
    const char *at = text;
    *blocked = (struct blocked){.call = text_number(&at)};
    if (blocked->call >= 0) {
        for (size_t i = 0; i < COUNT_OF(blocked->arguments); i++)
            blocked->arguments[i] = text_number(&at);
        registers_from_syscall(&blocked->registers, blocked->arguments);
    }
    registers_set(&blocked->registers, REGISTER_SP, text_number(&at));
    registers_set(&blocked->registers, REGISTER_PC, text_number(&at));
    return blocked->registers.value[REGISTER_PC] != 0; /* 0 once it has ended */
}

static enum sfp_mark descriptor_mark(int tid, uint64_t fd, enum sfp_mark if_pipe)
{
    char path[64];
    struct stat status;
    text_format(path, sizeof path, "/proc/self/task/%ld/fd/%ld", (long)tid, (long)(uint32_t)fd);
    if (file_status(path, &status) < 0)
        return SFP_MARK_WAIT_OTHER;
    if (S_ISFIFO(status.st_mode))
        return if_pipe;
    return S_ISREG(status.st_mode) || S_ISBLK(status.st_mode) ? SFP_MARK_WAIT_DISK
                                                              : SFP_MARK_WAIT_POLL;
}

static bool is_among(long call, const short *calls, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (calls[i] == call)
            return true;
    return false;
}

static enum sfp_mark wait_mark(int tid, const struct blocked *blocked)
{
#define CALL_IS(...)                                                                               \
    is_among(blocked->call, (const short[]){__VA_ARGS__}, COUNT_OF(((short[]){__VA_ARGS__})))
    /* These are newer than some headers. */
    enum { COPY_FILE_RANGE = 326, PREADV2, PWRITEV2, STATX = 332 };
    enum { CLONE3 = 435, EPOLL_PWAIT2 = 441, FUTEX_WAITV = 449 };
    const uint64_t *arguments = blocked->arguments;
    if (CALL_IS(SYS_read, SYS_readv, SYS_pread64, SYS_preadv, PREADV2, SYS_splice))
        return descriptor_mark(tid, arguments[0], SFP_MARK_WAIT_PIPE_READ);
    if (CALL_IS(SYS_write, SYS_writev, SYS_pwrite64, SYS_pwritev, PWRITEV2, SYS_sendfile,
                SYS_vmsplice))
        return descriptor_mark(tid, arguments[0], SFP_MARK_WAIT_PIPE_WRITE);
    if (CALL_IS(SYS_nanosleep, SYS_clock_nanosleep, SYS_pause))
        return SFP_MARK_WAIT_SLEEP;
    if (CALL_IS(SYS_select, SYS_pselect6))
        return arguments[0] ? SFP_MARK_WAIT_POLL : SFP_MARK_WAIT_SLEEP;
    if (CALL_IS(SYS_poll, SYS_ppoll))
        return arguments[1] ? SFP_MARK_WAIT_POLL : SFP_MARK_WAIT_SLEEP;
    if (CALL_IS(SYS_epoll_wait, SYS_epoll_pwait, EPOLL_PWAIT2, SYS_accept, SYS_accept4, SYS_connect,
                SYS_recvfrom, SYS_recvmsg, SYS_recvmmsg, SYS_sendto, SYS_sendmsg, SYS_sendmmsg))
        return SFP_MARK_WAIT_POLL;
    if (CALL_IS(SYS_futex, FUTEX_WAITV, SYS_flock, SYS_fcntl, SYS_semop, SYS_semtimedop))
        return SFP_MARK_WAIT_LOCK;
    /* Shells wait for children in sigsuspend. */
    if (CALL_IS(SYS_wait4, SYS_waitid, SYS_vfork, SYS_clone, CLONE3, SYS_rt_sigsuspend))
        return SFP_MARK_WAIT_CHILD;
    if (CALL_IS(-1, SYS_fsync, SYS_fdatasync, SYS_sync, SYS_syncfs, SYS_sync_file_range, SYS_msync,
                SYS_open, SYS_openat, SYS_close, SYS_stat, SYS_lstat, SYS_fstat, SYS_newfstatat,
                STATX, SYS_access, SYS_getdents64, SYS_unlink, SYS_unlinkat, SYS_rename,
                SYS_renameat, SYS_mkdir, SYS_ftruncate, SYS_fallocate, COPY_FILE_RANGE,
                SYS_io_getevents))
        return SFP_MARK_WAIT_DISK;
    return SFP_MARK_WAIT_OTHER;
#undef CALL_IS
}

/* A thread that runs on while its stack is read overwrites return addresses, which can make a stack
 * that looks whole and is false. Very brief waits always end that soon, and must not be lost. So
 * the stacks found from one innermost frame vote, and a doubtful one is believed if it leads. */
static bool is_believed(struct watch *watch, const struct registers *registers,
                        const struct stack *stack, bool doubtful)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < stack->depth; i++)
        hash = scramble(hash + stack->addresses[i]);
    uint64_t frame = scramble(registers->value[REGISTER_SP]) + registers->value[REGISTER_PC];
    struct vote *vote = &watch->votes[scramble(frame) % COUNT_OF(watch->votes)];
    if (!doubtful) {
        *vote = (struct vote){hash, MOST_LEAD};
        return true;
    }
    if (vote->stack == hash) {
        vote->lead = smaller(vote->lead + 1, MOST_LEAD);
        return vote->lead >= LEAST_LEAD;
    }
    if (--vote->lead <= 0)
        *vote = (struct vote){hash, 1};
    return false;
}

/* Gives 0 if there is no room, or the stack is not believed. */
static node_id find_node(struct thread *thread, struct unwinder *unwinder,
                         const struct blocked *blocked, int64_t cpu_ns)
{
    static LARGE struct stack stack;
    static LARGE struct python_reader python;
    stack_start(&stack, wait_mark(thread->tid, blocked));
    region_unwind(&stack, unwinder, &python, &blocked->registers, blocked->call < 0,
                  thread->membership);
    bool ran = clock_ns(thread_clock(thread->tid)) != cpu_ns;
    if ((ran && stack.cut) || !is_believed(&thread->watch, &blocked->registers, &stack, ran))
        return 0;
    return tree_node(&thread->waits, stack.addresses, stack.depth);
}

/* How often the thread has blocked since `*count` was last updated. Updates it. */
static int64_t blockings_since(const struct thread *thread, int64_t *count)
{
    static LARGE char status[8192];
    thread_read(thread->tid, "status", status, sizeof status);
    int64_t before = *count;
    *count = text_value(status, "\nvoluntary_ctxt_switches:");
    return *count - before;
}

/* Time that a hypervisor stole looks like waits that no look saw, and must not pile up. So this
 * limits what such waits can have lasted, given how many there were. */
static int64_t most_missed_ns(int64_t blockings, int64_t period_ns)
{
    return smaller(larger(blockings, FEW_PERIODS), MANY_PERIODS) * period_ns;
}

/* The wait is taken to have ended `ago_ns` before now. */
static void pay(struct thread *thread, node_id node, int64_t ns, uint32_t samples, int64_t ago_ns)
{
    ns = larger(ns, 0);
    int64_t end_ns = larger(totals_age_ns() - larger(ago_ns, 0), 0);
    tree_add(&thread->waits, node, SFP_METRIC_WAIT, ns, samples,
             (struct period){end_ns - ns, end_ns});
    thread->watch.owed_ns -= ns;
}

static void pay_still(struct thread *thread, int64_t ago_ns)
{
    struct watch *watch = &thread->watch;
    if (watch->still_ns)
        pay(thread, watch->node, smaller(watch->still_ns, watch->owed_ns), 1, ago_ns);
    watch->still_ns = 0;
}

/* The thread has ended, and its clocks have gone with it. */
static void close_account(struct thread *thread)
{
    struct watch *watch = &thread->watch;
    if (!watch->node)
        return;
    int64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    pay_still(thread, now_ns - watch->wall_ns);
    int64_t last_ns = thread->end_wall_ns - watch->wall_ns;
    if (watch->life == thread->life && last_ns > 0 && !threads_paused())
        pay(thread, watch->node, last_ns - larger(thread->charged_ns - watch->cpu_ns, 0), 0,
            now_ns - thread->end_wall_ns);
    watch->node = 0;
}

/* Time in the queue shows only once the thread has got its core. */
static void subtract_queued(struct thread *thread)
{
    struct watch *watch = &thread->watch;
    int64_t more_ns = larger(thread_queued_ns(thread->tid) - watch->queued_ns, 0);
    thread->record->runnable_ns += more_ns;
    watch->queued_ns += more_ns;
    watch->owed_ns -= more_ns;
}

/* The thread has run since the last look, and was off its core for `off_ns` of that time. */
static void settle(struct thread *thread, node_id node, int64_t off_ns, int64_t period_ns)
{
    struct watch *watch = &thread->watch;
    node_id before = watch->node;
    watch->node = node;
    if (!before && !node)
        return;
    /* Waits that no look saw are charged with the next that one does see. */
    int64_t blockings = before && node ? 0 : blockings_since(thread, &watch->blockings);
    watch->owed_ns = smaller(watch->owed_ns,
                             off_ns + (blockings == 1 ? 0 : most_missed_ns(blockings, period_ns)));
    if (node)
        watch->brief = node;
    if (before && before != node)
        pay(thread, before, node ? watch->owed_ns / 2 : watch->owed_ns, 0, period_ns / 2);
    if (node)
        pay(thread, node, watch->owed_ns, 1, 0);
}

bool waits_look(struct thread *thread, struct unwinder *unwinder, int64_t period_ns, bool thorough)
{
    struct watch *watch = &thread->watch;
    bool running = LOAD(thread->state) == THREAD_RUNNING;
    int64_t cpu_ns = running ? clock_ns(thread_clock(thread->tid)) : -1;
    if (cpu_ns < 0 || watch->life != thread->life)
        close_account(thread);
    if (cpu_ns < 0)
        return false;
    if (watch->life != thread->life)
        *watch = (struct watch){.life = thread->life,
                                .wall_ns = thread->begin_wall_ns,
                                .cpu_ns = thread->begin_cpu_ns,
                                .queued_ns = thread->begin_queued_ns};
    int64_t wall_ns = clock_ns(CLOCK_MONOTONIC);
    bool ran = cpu_ns != watch->cpu_ns, paused = threads_paused();
    int64_t since_ns = wall_ns - watch->wall_ns, off_ns = since_ns - (cpu_ns - watch->cpu_ns);
    watch->wall_ns = wall_ns;
    watch->cpu_ns = cpu_ns;
    bool still = !ran && watch->node;
    if (still && paused)
        return false;
    watch->owed_ns += off_ns;
    watch->still_ns += still ? off_ns : 0;

    /* Files of /proc are dear. None is needed for a thread that has not stirred from
     * its wait, or that all but kept its core. */
    bool can_wait = watch->node ? still && watch->still_ns < LONGEST_UNPAID_NS
                                : watch->owed_ns < period_ns / 16;
    if (can_wait && !thorough)
        return false;
    struct blocked blocked;
    bool is_blocked = thread->tid != SYS(gettid) && read_blocked(thread->tid, &blocked);
    /* At once, before the thread can run on. */
    node_id node =
        is_blocked && !paused && !still ? find_node(thread, unwinder, &blocked, cpu_ns) : 0;
    if (ran)
        subtract_queued(thread);
    else if (!is_blocked)
        return false;

    node_id before = watch->node;
    pay_still(thread, still ? 0 : since_ns);
    if (paused) {
        watch->owed_ns = smaller(watch->owed_ns, 0);
        watch->node = 0;
    } else if (!still) {
        settle(thread, node, off_ns, period_ns);
    }
    if (still)
        watch->brief = 0;
    if (before || watch->node)
        return !still;
    return thorough && watch->owed_ns > period_ns / 4 &&
           blockings_since(thread, &watch->blockings_checked) > 1;
}

void waits_finish(struct thread *thread, int64_t period_ns)
{
    struct watch *watch = &thread->watch;
    if (!watch->brief || watch->node || watch->life != thread->life ||
        LOAD(thread->state) != THREAD_RUNNING || watch->owed_ns < period_ns / 4)
        return;
    int64_t blockings = blockings_since(thread, &watch->blockings);
    if (blockings > FEW_PERIODS)
        pay(thread, watch->brief, smaller(watch->owed_ns, most_missed_ns(blockings, period_ns)), 0,
            0);
}
