/* What we remember of MPI's communicators and requests, so as to name the peer of a message. Any
 * thread may call these, but no signal handler. */
#ifndef SFPROF_MPI_PEERS_H
#define SFPROF_MPI_PEERS_H

#include "interpose/mpi_calls.h"
#include "record/tree.h"

/* A communicator's ranks. It lasts as long as the communicator, or any request that holds it. */
struct members {
    int holders;
    int rank; /* our own */
    int size; /* of the remote group, if `is_inter` */
    bool is_inter;
    mpi_word group;
    int32_t in_world[]; /* by rank, plus 2; 0 until asked for */
};

/* Only for a communicator that the library has accepted. NULL if there is no memory. */
struct members *mpi_members(mpi_word communicator);
/* A rank in MPI_COMM_WORLD, or SFP_NO_PEER. `members` may be NULL. */
int32_t mpi_world_rank(struct members *members, int rank);

/* A request, or a message that has been probed. */
struct pending {
    mpi_word handle; /* 0 for none */
    uint64_t serial;
    int32_t peer;
    struct members *senders; /* in place of `peer`, until a message from any source has come */
    bool receives;
    bool is_persistent;
    bool is_active;
    int64_t sent_bytes; /* by each start of a persistent request */
    node_id node;       /* with `number`, the call that started it */
    unsigned number;
};

/* Remembers a new one. */
void mpi_pending_add(struct pending pending);
/* Copies what is known of some handles, before a call that may hand them to another thread. */
void mpi_pending_find(mpi_word handles, size_t count, struct pending *found);
/* These two take such a copy, and do nothing if its handle has come to mean another. */
void mpi_pending_update(const struct pending *pending);
void mpi_pending_remove(const struct pending *pending);

/* For when another library takes the place of the first. */
void mpi_forget_peers(void);

#endif
