#include "sample/thread.h"

#include "python/interpreter.h"
#include "record/store.h"
#include "record/totals.h"
#include "sample/sampler.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>

/* Until there are this many, every thread has a record of its own. */
#define OWN_RECORDS 64
/* So long without a sample, the signal cannot be getting through. */
#define LONGEST_TAIL_NS (500 * MS)

THREAD_LOCAL struct thread *this_thread;

static struct {
    struct lock lock;
    struct thread *first;
    uint32_t count;
} threads;

void threads_start(void)
{
    memset(&threads, 0, sizeof threads);
}

struct thread *threads_first(void)
{
    return LOAD(threads.first);
}

/* One mapping holds a guard page, the signal stack and the thread. */
static struct thread *create(void)
{
    size_t size = PAGE_BYTES + SIGNAL_STACK_BYTES + sizeof(struct thread);
    uint8_t *pages = pages_new(size);
    if (!pages)
        return NULL;
    SYS(mprotect, pages, PAGE_BYTES, PROT_NONE);
    struct thread *thread = (struct thread *)(pages + PAGE_BYTES + SIGNAL_STACK_BYTES);
    thread->record = store_reserve(threads.count, sizeof *thread->record);
    if (thread->record)
        store_publish(thread->record, SFP_CHUNK_THREAD);
    else
        thread->record = &thread->unstored_record;
    thread->cpu.owner = thread->waits.owner = threads.count++;
    thread->timer = -1;
    thread->signal_stack.memory = pages + PAGE_BYTES;
    thread->next = threads.first;
    STORE(threads.first, thread);
    return thread;
}

static bool has_ended(struct thread *thread)
{
    int state = LOAD(thread->state);
    if (state != THREAD_RUNNING || !thread->adopted || clock_ns(thread_clock(thread->tid)) >= 0)
        return state == THREAD_ENDED;
    sampler_stop(thread);
    return true;
}

struct thread *thread_reserve(void)
{
    lock(&threads.lock);
    struct thread *thread = threads.count < OWN_RECORDS ? NULL : threads.first;
    while (thread && (thread->cpu.owner == 0 || !has_ended(thread)))
        thread = thread->next;
    if (!thread)
        thread = create();
    if (thread) {
        STORE(thread->state, THREAD_RESERVED);
        thread->adopted = false;
        thread->routine = NULL;
        thread->service = (struct service){0};
        traces_forget(&thread->traces);
        thread->begin_cpu_ns = thread->begin_queued_ns = 0;
        thread->begin_wall_ns = clock_ns(CLOCK_MONOTONIC);
    }
    unlock(&threads.lock);
    return thread;
}

void thread_begin(struct thread *thread)
{
    thread->record->tid = thread->tid = (int)SYS(gettid);
    thread->record->threads++;
    thread->charged_ns = thread->paused_ns = thread->begin_cpu_ns;
    thread->charged_system_ns = thread->charged_faults = thread->open_regions = 0;
    if (thread->adopted)
        thread_charge(thread, 0, thread->charged_ns, 0);
    thread->membership = (struct membership){.thread_id = machine_thread_id()};
    thread->unwinder.peeker.stack = (struct span){0};
    thread->life++;
    this_thread = thread;
    arcs_use(&thread->arcs);
    signal_stack_enter(&thread->signal_stack);
    sampler_start(thread);
    STORE(thread->state, THREAD_RUNNING);
}

/* The kernel puts its random bytes above the first frame, and maps nothing else
 * within the stack's limit below. No other thread runs there, so any may have this. */
static struct span main_stack(void)
{
    struct rlimit limit = {0};
    SYS(getrlimit, RLIMIT_STACK, &limit);
    uintptr_t top = getauxval(AT_RANDOM);
    return (struct span){top - (limit.rlim_cur < 64 << 20 ? limit.rlim_cur : 64 << 20), top};
}

struct thread *thread_adopt(void)
{
    struct thread *thread = thread_reserve();
    if (thread) {
        thread->adopted = true;
        thread->own_stack = main_stack();
        thread->begin_queued_ns = larger(thread_queued_ns((int)SYS(gettid)), 0);
        thread->begin_cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
        thread_begin(thread);
    }
    return thread;
}

node_id thread_unwind(struct thread *thread, const struct registers *registers)
{
    struct stack *stack = &thread->stack;
    uintptr_t sp = registers->value[REGISTER_SP];
    thread->unwinder.peeker.stack =
        (struct span){sp, span_holds(thread->own_stack, sp) ? thread->own_stack.end : 0};
    region_unwind(stack, &thread->unwinder, &thread->python, registers, true, thread->membership);
    pool_join(thread);
    if (thread->in_runtime)
        stack_start(stack, SFP_MARK_PROFILER);
    return tree_node(&thread->cpu, stack->addresses, stack->depth);
}

void thread_charge(struct thread *thread, node_id node, int64_t cpu_ns, uint32_t samples)
{
    struct rusage usage = {0};
    SYS(getrusage, RUSAGE_THREAD, &usage);
    int64_t system_ns = usage.ru_stime.tv_sec * SECOND + usage.ru_stime.tv_usec * 1000;
    int64_t faults = usage.ru_minflt + usage.ru_majflt;
    int64_t spent_ns = cpu_ns - thread->charged_ns, now_ns = totals_age_ns();
    struct period period = {now_ns - larger(spent_ns, 0), now_ns};
    tree_add(&thread->cpu, node, SFP_METRIC_CPU, spent_ns, samples, period);
    tree_add(&thread->cpu, node, SFP_METRIC_SYSTEM,
             smaller(system_ns - thread->charged_system_ns, spent_ns), 0, period);
    tree_add(&thread->cpu, node, SFP_METRIC_FAULTS, faults - thread->charged_faults, 0, period);
    thread->charged_ns = cpu_ns;
    thread->charged_system_ns = system_ns;
    thread->charged_faults = faults;
}

void thread_charge_tail(void)
{
    struct thread *thread = this_thread;
    if (!thread)
        return;
    int64_t now = threads_paused() ? thread->paused_ns : clock_ns(CLOCK_THREAD_CPUTIME_ID);
    if (now - thread->charged_ns > LONGEST_TAIL_NS && thread->timer >= 0)
        store_note_gap(SFP_GAP_SIGNAL);
    struct stack *stack = &thread->stack;
    stack_start(stack, SFP_MARK_UNSAMPLED);
    uintptr_t routine = (uintptr_t)thread->routine;
    const struct module *module =
        routine && !python_holds(thread->routine) ? module_at(routine) : NULL;
    if (module)
        stack_push(stack, SFP_ADDRESS(module->number, routine - module->placement.bias), 0);
    pool_join(thread);
    thread_charge(thread, tree_node(&thread->cpu, stack->addresses, stack->depth), now, 0);
}

void thread_end(void)
{
    struct thread *thread = this_thread;
    if (!thread)
        return;
    sampler_stop(thread);
    thread_charge_tail();
    thread->end_wall_ns = clock_ns(CLOCK_MONOTONIC);
    signal_stack_leave(&thread->signal_stack);
    this_thread = NULL;
    arcs_use(NULL);
    STORE(thread->state, THREAD_ENDED);
}

void threads_pause(void)
{
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        if (LOAD(thread->state) == THREAD_RUNNING)
            thread->paused_ns = clock_ns(thread_clock(thread->tid));
    SET_BITS(arcs_diversions, ARCS_PAUSED);
}

void threads_resume(void)
{
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        if (LOAD(thread->state) == THREAD_RUNNING)
            ADD(thread->charged_ns, clock_ns(thread_clock(thread->tid)) - thread->paused_ns);
    CLEAR_BITS(arcs_diversions, ARCS_PAUSED);
}

int64_t thread_queued_ns(int tid)
{
    char text[80];
    if (thread_read(tid, "schedstat", text, sizeof text) <= 0)
        return -1;
    const char *at = text;
    text_number(&at); /* time on a core */
    return text_number(&at);
}
