/* The node of the current stack, for sources that ask at every call. Unwinding takes microseconds.
 * But a stack that was met before has the same return addresses in the same places, and comparing
 * those takes nanoseconds. Signals may be open, unless a handler could use the same `stacks`. */
#ifndef SFPROF_KNOWN_STACKS_H
#define SFPROF_KNOWN_STACKS_H

#include "record/tree.h"

struct thread;

/* One thread's, for one source. Starts zeroed. */
struct known_stacks {
    struct stack_cache *cache;
};

/* The calling thread's stack, or 0 if there is no room. It ends in `callee` unless that is NULL.
 * `hint` is any word that is the same whenever the stack is, such as a return address in it. */
node_id current_node(struct thread *thread, struct known_stacks *stacks, const void *callee,
                     uintptr_t hint);

#endif
