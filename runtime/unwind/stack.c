#include "unwind/stack.h"

/* Bounds the time of one sample to a few percent of the time between two. */
#define MOST_STEPS 2048
#define MOST_RECOVERIES 4

static struct {
    struct span code;
    uintptr_t evaluator;
} interpreter;

void stacks_fold_interpreter(struct span code, uintptr_t evaluator)
{
    interpreter.evaluator = evaluator;
    interpreter.code.start = code.start;
    STORE(interpreter.code.end, code.end);
}

void stack_start(struct stack *stack, enum sfp_mark leaf)
{
    stack->addresses[0] = leaf;
    stack->pointers[0] = 0;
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

/* `first` is where this thread's frames begin. */
static void push_folded(struct stack *stack, size_t first, const struct frame *frame)
{
    uint64_t last = stack->depth > first ? stack->addresses[stack->depth - 1] : 0;
    bool evaluates = frame->rule.function == interpreter.evaluator;
    if (!evaluates && stack_is_folded(last))
        return;
    stack->depth -= last == SFP_MARK_PYTHON;
    stack_push(stack, evaluates ? STACK_EVALUATOR : SFP_MARK_PYTHON,
               frame->registers.value[REGISTER_SP]);
}

void stack_cut(struct stack *stack)
{
    stack_push(stack, SFP_MARK_CUT, 0);
    stack->cut = true;
}

bool stack_unwind(struct stack *stack, struct unwinder *unwinder, const struct registers *registers,
                  bool interrupted, const void *limit)
{
    struct frame frames[2] = {{.registers = *registers, .interrupted = interrupted}};
    peeker_forget(&unwinder->peeker);
    frame_locate(unwinder, &frames[0]);
    size_t first = stack->depth;
    size_t run = first; /* where the frames of the current function begin */
    unsigned recoveries = 0;
    for (unsigned i = 0; i < MOST_STEPS && stack->depth < MOST_FRAMES; i++) {
        const struct frame *frame = &frames[i % 2];
        struct frame *caller = &frames[(i + 1) % 2];
        uint64_t address = frame->rule.signal_frame ? SFP_MARK_SIGNAL : frame->address;
        uintptr_t sp = frame->registers.value[REGISTER_SP];
        enum step step = frame_step(unwinder, frame, caller);
        if (step != STEP_OUTERMOST &&
            span_holds(interpreter.code, frame->registers.value[REGISTER_PC]))
            push_folded(stack, first, frame);
        else if (!has_since(stack, run, address) &&
                 frame->rule.function != (uintptr_t)machine_finish_call)
            stack_push(stack, address, sp);
        if (step == STEP_OUTERMOST)
            return false;
        if (step == STEP_TAKEN && !caller->module && !caller->interrupted)
            step = STEP_LOST;
        if (step != STEP_TAKEN &&
            (recoveries++ == MOST_RECOVERIES || !frame_recover(unwinder, frame, step, caller)))
            break;
        if (!frame->rule.signal_frame &&
            span_holds((struct span){sp, caller->registers.value[REGISTER_SP]}, (uintptr_t)limit))
            return true;
        if (caller->rule.function != frame->rule.function)
            run = stack->depth;
    }
    stack_cut(stack);
    return false;
}

void stack_continue(struct stack *stack, node_id node)
{
    for (; node && stack->depth < MOST_FRAMES; node = node_parent(node))
        stack_push(stack, node_address(node), 0);
    if (node)
        stack_cut(stack);
}
