#include "sample/trace.h"

#include "sample/thread.h"

/* Unwinding takes a few microseconds. A thread may do it once in this time, or in a burst. */
#define PERIOD_NS (MS / 5)
#define BURST 512
#define REFUSALS 16

void traces_forget(struct traces *traces)
{
    for (int64_t i = 0; i < smaller(traces->next, COUNT_OF(traces->recent)); i++)
        traces->recent[i].height = 0;
    traces->booked_ns = traces->refusals = traces->next = 0;
}

static bool may_unwind(struct traces *traces)
{
    if (traces->refusals) {
        traces->refusals--;
        return false;
    }
    int64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    if (traces->booked_ns > now_ns + BURST * PERIOD_NS) {
        traces->refusals = REFUSALS;
        return false;
    }
    traces->booked_ns = larger(traces->booked_ns, now_ns) + PERIOD_NS;
    return true;
}

static bool is_here(const struct trace *trace, const struct trace *here)
{
    if (!here->height || trace->height != here->height || trace->outer_frames != here->outer_frames)
        return false;
    for (const struct slot *slot = trace->slots + trace->count; slot-- > trace->slots;)
        if (slot->offset >= here->height ||
            *(const uintptr_t *)(here->sp + slot->offset) != slot->value)
            return false;
    return true;
}

static void add_slots(struct trace *trace, const struct stack *stack)
{
    uintptr_t height = trace->height;
    for (size_t level = stack->depth; level-- > 0;) {
        uintptr_t at = stack->pointers[level] - sizeof at;
        if (at - trace->sp >= height)
            continue;
        if (sfp_is_python(stack->addresses[level])) {
            trace->height = 0; /* return addresses say nothing of these */
            continue;
        }
        if (trace->count == COUNT_OF(trace->slots)) {
            trace->height = 0;
            return;
        }
        trace->slots[trace->count++] = (struct slot){*(const uintptr_t *)at, at - trace->sp, level};
    }
}

/* Fills in where the thread is, which says what lies beyond the frames on its own stack. */
static void locate(const struct thread *thread, uintptr_t sp, struct trace *here)
{
    const struct membership *membership = &thread->membership;
    node_id origin = origin_node(membership->task);
    uintptr_t top = origin ? (uintptr_t)membership->task_frame : thread->own_stack.end;
    here->sp = sp;
    here->height = span_holds(thread->own_stack, sp) && sp < top && top <= thread->own_stack.end &&
                           top - sp <= UINT32_MAX
                       ? top - sp
                       : 0;
    here->outer_frames =
        origin ? origin : scramble(membership->serial) + pool_state(&thread->service);
}

__attribute__((noinline)) const struct trace *trace_here(struct thread *thread)
{
    struct traces *traces = &thread->traces;
    struct trace here;
    locate(thread, (uintptr_t)&here, &here);
    for (int64_t i = 0; i < smaller(traces->next, COUNT_OF(traces->recent)); i++)
        if (is_here(&traces->recent[i], &here)) {
            traces->recent[i].sp = here.sp;
            return &traces->recent[i];
        }
    if (thread->in_runtime || !may_unwind(traces))
        return NULL;
    uint64_t mask = signals_block();
    struct registers registers;
    registers_capture(&registers);
    stack_start(&thread->stack, 0);
    here.node = thread_unwind(thread, &registers);
    here.count = 0;
    add_slots(&here, &thread->stack);
    struct trace *trace = &traces->recent[traces->next++ % COUNT_OF(traces->recent)];
    trace_copy(trace, &here);
    signals_restore(mask);
    return trace->node ? trace : NULL;
}

void trace_copy(struct trace *to, const struct trace *from)
{
    to->node = from->node;
    to->sp = from->sp;
    to->height = from->height;
    to->outer_frames = from->outer_frames;
    to->count = LOAD(from->count);
    for (size_t i = 0; i < to->count; i++)
        to->slots[i] = from->slots[i];
}

static node_id ancestor(node_id node, uint32_t levels)
{
    while (node && levels--)
        node = node_parent(node);
    return node;
}

node_id trace_live_part(const struct trace *trace, struct peeker *peeker)
{
    peeker_forget(peeker);
    for (const struct slot *slot = trace->slots; slot < trace->slots + trace->count; slot++) {
        uintptr_t word = 0;
        peek_word(peeker, trace->sp + slot->offset, &word);
        if (word == slot->value && slot + 1 < trace->slots + trace->count)
            continue;
        /* A function that has gone on to another call has a new return address in the same slot. */
        node_id node = ancestor(trace->node, slot->level);
        const struct module *module = module_known_at(word);
        if (node && (!module || module->number != SFP_MODULE_OF(node_address(node))))
            node = node_parent(node);
        return node && SFP_MODULE_OF(node_address(node)) ? node : 0;
    }
    return 0;
}
