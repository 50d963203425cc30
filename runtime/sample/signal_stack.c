#include "sample/signal_stack.h"

/* The kernel's frame takes up to 11 KB, and the handler up to 4. */
#define ENOUGH_BYTES (8 * PAGE_BYTES)

void signal_stack_enter(struct signal_stack *stack)
{
    stack_t now = {0}, ours = {.ss_sp = stack->memory, .ss_size = SIGNAL_STACK_BYTES};
    SYS(sigaltstack, NULL, &now);
    if (now.ss_size < ENOUGH_BYTES)
        SYS(sigaltstack, &ours, &stack->displaced);
}

void signal_stack_leave(struct signal_stack *stack)
{
    stack_t now = {0};
    SYS(sigaltstack, NULL, &now);
    if (now.ss_sp == stack->memory)
        SYS(sigaltstack, &stack->displaced, NULL);
}
