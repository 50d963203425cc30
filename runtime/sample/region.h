/* Continues the stack of an OpenMP worker into the thread that opened its region, and that of a
 * task into the stack that made it. */
#ifndef SFPROF_REGION_H
#define SFPROF_REGION_H

#include "python/frames.h"
#include "sample/origins.h"
#include "unwind/stack.h"

/* The last region that a thread worked in. It may have closed since, so others
 * only ever peek at it. */
struct membership {
    uintptr_t thread_id; /* its own pthread_t */
    const struct region *region;
    uint64_t serial;
    bool in_body;
    const struct origin *task; /* of the innermost that it is running, or NULL */
    const void *task_frame;    /* a variable of the function that runs it */
};

/* Lies on the opener's stack, which stays as it is until the region closes. */
struct region {
    uint64_t serial; /* unique; 0 once closed */
    struct registers opener;
    struct membership outer; /* the opener's own */
    uintptr_t library;       /* an address in the OpenMP library */
};

/* Adds a thread's frames from `registers` outwards. If it is doing a region's work, the frames that
 * started it are replaced by those that asked for that work. */
void region_unwind(struct stack *stack, struct unwinder *unwinder, struct python_reader *python,
                   const struct registers *registers, bool interrupted,
                   struct membership membership);

#endif
