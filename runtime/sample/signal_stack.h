/* The stack on which a thread takes samples. Its own may have no room for the
 * kernel's frame, and nor may one that the program gives to sigaltstack(). Ours
 * then stands in, unseen. Called by the thread itself, with signals blocked. */
#ifndef SFPROF_SIGNAL_STACK_H
#define SFPROF_SIGNAL_STACK_H

#include "base/sys.h"

#include <signal.h>

/* The program's own SA_ONSTACK handlers may run here too, hence the size. */
#define SIGNAL_STACK_BYTES (64 * PAGE_BYTES)

struct signal_stack {
    void *memory;
    stack_t displaced; /* what the program thinks it has */
};

void signal_stack_enter(struct signal_stack *stack);
/* Does nothing while a handler runs on it. */
void signal_stack_leave(struct signal_stack *stack);

#endif
