/* Whole stacks, as the addresses of a tree's nodes. Call with signals blocked. */
#ifndef SFPROF_STACK_H
#define SFPROF_STACK_H

#include "unwind/step.h"

#define MOST_FRAMES 512

/* The innermost address is first. */
struct stack {
    size_t depth;
    bool cut; /* its last address is then SFP_MARK_CUT */
    uint64_t addresses[MOST_FRAMES + 1];
};

/* Empties a stack, and gives it a mark as its leaf unless that is 0. */
void stack_start(struct stack *stack, enum sfp_mark leaf);

/* Adds the frames from `registers` outwards. Within a run of frames of one
 * function, each address is kept once: deep recursion stays small. */
void stack_unwind(struct stack *stack, struct unwinder *unwinder, const struct registers *registers,
                  bool interrupted);

#endif
