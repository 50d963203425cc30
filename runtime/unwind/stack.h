/* Whole stacks, as the addresses of a tree's nodes. Call with signals blocked. */
#ifndef SFPROF_STACK_H
#define SFPROF_STACK_H

#include "record/tree.h"
#include "unwind/step.h"

#define MOST_FRAMES 512

/* The innermost address is first. */
struct stack {
    size_t depth;
    bool cut; /* it then has SFP_MARK_CUT */
    uint64_t addresses[MOST_FRAMES + 1];
    uintptr_t pointers[MOST_FRAMES + 1]; /* each frame's stack pointer, or 0 */
};

/* Empties a stack, and gives it a mark as its leaf unless that is 0. */
void stack_start(struct stack *stack, enum sfp_mark leaf);

static inline void stack_push(struct stack *stack, uint64_t address, uintptr_t pointer)
{
    stack->addresses[stack->depth] = address;
    stack->pointers[stack->depth++] = pointer;
}

/* Adds SFP_MARK_CUT. */
void stack_cut(struct stack *stack);

/* From now on, each call of an interpreter's evaluator is added as STACK_EVALUATOR. The rest of its
 * code is left out, but for one SFP_MARK_PYTHON where it stands between other frames. */
void stacks_fold_interpreter(struct span code, uintptr_t evaluator);
#define STACK_EVALUATOR UINT64_MAX

static inline bool stack_is_folded(uint64_t address)
{
    return address == STACK_EVALUATOR || address == SFP_MARK_PYTHON;
}

/* Adds the frames from `registers` outwards. Within a run of frames of one
 * function, each address is kept once: deep recursion stays small. Returns true if it stopped at
 * the frame that holds the variable `limit`, which may be NULL. */
bool stack_unwind(struct stack *stack, struct unwinder *unwinder, const struct registers *registers,
                  bool interrupted, const void *limit);

/* Adds the frames of a stack that was recorded before. */
void stack_continue(struct stack *stack, node_id node);

#endif
