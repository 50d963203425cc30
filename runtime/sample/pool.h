/* Continues the stack of a thread outside OpenMP into the stack that asked for its work.
 *
 * A thread asks by starting another, or by signalling a condition, semaphore or barrier on which
 * another waits: a channel. Where several stacks may have asked, only the frames that they share
 * are given. Threads read and write each other's notes without a lock, so as never to hold the
 * program up; whatever they read is a node that exists. */
#ifndef SFPROF_POOL_H
#define SFPROF_POOL_H

#include "sample/trace.h"

/* The stacks that asked. It starts zeroed. */
struct askers {
    unsigned count; /* more than `nodes` can hold if they are not all known */
    node_id nodes[6];
};

/* What a thread knows of who asked for its work, and of what it asked for. It starts zeroed. */
struct service {
    uint32_t pool; /* threads that one stack started have the same; 0 for others */
    const struct thread *creator;
    unsigned creator_life;
    unsigned creator_requests; /* when it was started */

    /* The requests that it may be working on, and the last of them in full. */
    struct askers askers;
    const struct thread *asker;
    struct trace trace;
    bool while_live; /* they hold only for as long as their functions have not returned */
    bool replied;    /* it has signalled since, so it may have finished with them */
    const void *channel;
    unsigned serial; /* the channel's, when it last looked */
    unsigned drains;
    node_id sighted; /* where another thread was seen to share its work */
    uint64_t sighted_order;

    bool is_asker; /* another thread has taken a request from it */
    unsigned requests;
    const void *last_channel;
    uint32_t last_pool;  /* that it added a thread to */
    node_id last_sample; /* of CPU time */
    uint64_t last_sample_order;
};

void pool_start(void);

/* The calling thread is about to start another. Signals may be open, here and in the next three. */
void pool_note_creation(struct thread *made);
/* It is about to signal a channel. */
void pool_note_signal(const void *channel);
/* It is about to wait on one. `drained` says that no request there is still to be taken. */
void pool_note_wait(const void *channel, bool drained);
/* That wait has ended, by a signal or otherwise. */
void pool_note_waking(const void *channel, bool signalled);

void pool_note_sample(struct thread *thread, node_id node);

/* A node of 0 is a stack that is not known. */
void add_asker(struct askers *askers, node_id node);
/* Takes the requests made since it last looked: a thread may go from one job to the next without
 * waiting. */
void pool_catch_up(struct thread *thread);

/* pool_join.c: adds the asker's frames to the calling thread's stack, if it has one. */
void pool_join(struct thread *thread);

/* A number that changes when the frames that pool_join() adds may. */
uint64_t pool_state(const struct service *service);

#endif
