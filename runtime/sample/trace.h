/* The stack of a call that may come very often, such as one that makes a task. A stack is unwound
 * once, and afterwards known by its return addresses, which takes a few nanoseconds. */
#ifndef SFPROF_TRACE_H
#define SFPROF_TRACE_H

#include "base/peek.h"
#include "record/tree.h"

struct thread;

struct trace {
    node_id node;
    uint32_t count;
    uintptr_t sp;
    /* It is met again only at the same height below the same outer frames; if that is 0, never. */
    uintptr_t height;
    uint64_t outer_frames;
    struct slot {
        uintptr_t value; /* a return address */
        uint32_t offset; /* from `sp` */
        uint32_t level;  /* of the frame that it returns to, counted from `node` */
    } slots[64];         /* outermost first */
};

/* One thread's. */
struct traces {
    unsigned next;
    unsigned refusals; /* still to make, before the clock is read again */
    int64_t booked_ns; /* until when its unwinding has used up its allowance */
    struct trace recent[16];
};

void traces_forget(struct traces *traces);

/* The calling thread's stack, good until its next call. NULL if it has met too many new ones of
 * late. Signals may be open. */
const struct trace *trace_here(struct thread *thread);

/* `from` may belong to another thread, and change meanwhile. */
void trace_copy(struct trace *to, const struct trace *from);

/* The part of a trace whose functions have not returned since, or 0. Any thread may ask. */
node_id trace_live_part(const struct trace *trace, struct peeker *peeker);

#endif
