/* What the runtime keeps for each thread. Call with signals blocked. */
#ifndef SFPROF_THREAD_H
#define SFPROF_THREAD_H

#include "record/arcs.h"
#include "record/snapshots.h"
#include "record/tree.h"
#include "sample/allocations.h"
#include "sample/operations.h"
#include "sample/pool.h"
#include "sample/region.h"
#include "sample/signal_stack.h"

enum thread_state {
    THREAD_ENDED,
    THREAD_RESERVED, /* for a thread that is being created */
    THREAD_RUNNING,
};

/* The blocked stack that was found most often of late, from one innermost frame. */
struct vote {
    uint64_t stack; /* its hash */
    int64_t lead;
};

/* What the watcher knows of a thread, as of its last look. */
struct watch {
    unsigned life;
    int64_t wall_ns;
    int64_t cpu_ns;
    int64_t queued_ns;
    int64_t blockings;         /* as of when it was last seen to start or stop waiting */
    int64_t blockings_checked; /* as of when it was last checked for waits that no look saw */
    int64_t owed_ns;           /* blocked time not yet charged to a stack */
    int64_t still_ns;          /* the part of that in which it did not stir from `node` */
    node_id node;              /* where it was blocked, or 0 */
    node_id brief; /* the last wait that was seen, unless it lasted until the next look; or 0 */
    struct vote votes[32]; /* by a hash of the innermost frame */
};

/* Never freed: a later thread takes it over, with its arcs and its trees. */
struct thread {
    struct thread *next;
    struct sfp_thread *record;
    struct sfp_thread unstored_record; /* stands in when the file is full */
    int state;                         /* enum thread_state */
    unsigned life;                     /* how many threads have had it */
    int tid;
    int timer;    /* or -1 */
    bool adopted; /* we did not see it start, and will not see it end */
    void *routine;
    void *argument;
    size_t stack_size;
    struct span own_stack; /* or part of it, or empty */
    unsigned samples;
    int64_t interval_ns; /* of its timer */
    int64_t begin_wall_ns;
    int64_t begin_cpu_ns;
    int64_t begin_queued_ns;
    int64_t end_wall_ns;
    int64_t charged_ns; /* the reading of its clock up to which time is in the tree */
    int64_t paused_ns;  /* the reading when the pause began */
    int64_t charged_system_ns;
    int64_t charged_faults;
    int open_regions;
    bool made_task;
    bool in_runtime; /* inside libc, on our own behalf */
    struct signal_stack signal_stack;
    struct membership membership;
    struct service service;
    struct snapshots snapshots;
    struct thread_operations operations;
    struct allocating allocating;
    struct arcs arcs;
    struct tree cpu;   /* and all else that the thread records itself */
    struct tree waits; /* the watcher's */
    struct watch watch;
    /* The large parts come last, since each page that is touched costs a fault. */
    struct traces traces;
    struct stack stack;
    struct unwinder unwinder;
    struct python_reader python;
};

extern THREAD_LOCAL struct thread *this_thread;

/* Forgets all threads. */
void threads_start(void);
/* The head of a list that only grows. */
struct thread *threads_first(void);

/* Room for a new thread, or NULL. */
struct thread *thread_reserve(void);
/* Starts recording the calling thread. */
void thread_begin(struct thread *thread);
/* The same for one that we did not see start. Returns it, or NULL. */
struct thread *thread_adopt(void);
/* Stops recording the calling thread. */
void thread_end(void);

/* Adds the calling thread's frames from `registers` outwards to its `stack`, and gives their node.
 */
node_id thread_unwind(struct thread *thread, const struct registers *registers);
/* Charges to a node what the calling thread has used since its last sample, up to `cpu_ns`. */
void thread_charge(struct thread *thread, node_id node, int64_t cpu_ns, uint32_t samples);
/* Charges the calling thread's time since its last sample. */
void thread_charge_tail(void);

/* Keeps the time between these two out of every thread's samples. */
void threads_pause(void);
void threads_resume(void);

static inline bool threads_paused(void)
{
    return LOAD(arcs_diversions) & ARCS_PAUSED;
}

/* Time spent in the queue for a core, or -1. */
int64_t thread_queued_ns(int tid);

#endif
