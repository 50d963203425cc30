/* Continues an OpenMP worker's stack into the thread that opened its region. */
#ifndef SFPROF_REGION_H
#define SFPROF_REGION_H

#include "unwind/stack.h"

/* The last region that a thread worked in. It may have closed since, so others
 * only ever peek at it. */
struct membership {
    const struct region *region;
    uint64_t serial;
    bool in_body;
};

/* Lies on the opener's stack, which stays as it is until the region closes. */
struct region {
    uint64_t serial; /* unique; 0 once closed */
    struct registers opener;
    struct membership outer; /* the opener's own */
    uintptr_t library;       /* an address in the OpenMP library */
};

/* Replaces the frames that started the worker by the opener's stack, if the
 * worker is doing the region's work: its body, or a task. */
void region_join(struct stack *stack, struct unwinder *unwinder, struct membership membership);

#endif
