#include "unwind/stack.h"

/* Bounds the time of one sample to a few percent of the time between two. */
#define MOST_STEPS 2048
#define MOST_RECOVERIES 4

void stack_start(struct stack *stack, enum sfp_mark leaf)
{
    stack->addresses[0] = leaf;
    stack->depth = leaf != 0;
    stack->cut = false;
}

static bool has_since(const struct stack *stack, size_t first, uint64_t address)
{
    for (size_t i = first; i < stack->depth; i++)
        if (stack->addresses[i] == address)
            return true;
    return false;
}

void stack_unwind(struct stack *stack, struct unwinder *unwinder, const struct registers *registers,
                  bool interrupted)
{
    struct frame frames[2] = {{.registers = *registers, .interrupted = interrupted}};
    peeker_forget(&unwinder->peeker);
    frame_locate(unwinder, &frames[0]);
    size_t run = stack->depth; /* where the frames of the current function begin */
    unsigned recoveries = 0;
    for (unsigned i = 0; i < MOST_STEPS && stack->depth < MOST_FRAMES; i++) {
        const struct frame *frame = &frames[i % 2];
        struct frame *caller = &frames[(i + 1) % 2];
        uint64_t address = frame->rule.signal_frame ? SFP_MARK_SIGNAL : frame->address;
        if (!has_since(stack, run, address) &&
            frame->rule.function != (uintptr_t)machine_finish_call)
            stack->addresses[stack->depth++] = address;
        enum step step = frame_step(unwinder, frame, caller);
        if (step == STEP_OUTERMOST)
            return;
        if (step == STEP_TAKEN && !caller->module && !caller->interrupted)
            step = STEP_LOST;
        if (step != STEP_TAKEN &&
            (recoveries++ == MOST_RECOVERIES || !frame_recover(unwinder, frame, step, caller)))
            break;
        if (caller->rule.function != frame->rule.function)
            run = stack->depth;
    }
    stack->addresses[stack->depth++] = SFP_MARK_CUT;
    stack->cut = true;
}
