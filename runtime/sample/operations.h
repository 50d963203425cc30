/* Keeps the counts of format_operations.h in the file. Signals may be open; no handler may call
 * these, but for the first two. */
#ifndef SFPROF_OPERATIONS_H
#define SFPROF_OPERATIONS_H

#include "format_operations.h"
#include "sample/known_stacks.h"

/* Starts zeroed. */
struct thread_operations {
    struct known_stacks stacks;
    struct slots exchanges;
    struct index index; /* of those */
    int64_t origin_ns;  /* CLOCK_MONOTONIC when the process began to record, or 0 */
};

/* Forgets what a parent process recorded. */
void operations_start(void);
/* Leaves the counts of devices as they are: their library's threads may outlive the recording. */
void operations_finish(void);

/* The calling thread, which starts to be recorded if it was not; or NULL. */
struct thread *operations_thread(void);

/* A reading of CLOCK_MONOTONIC, as the time since the process began to record. */
uint64_t operations_age_ns(struct thread *thread, int64_t monotonic_ns);

/* The calling thread's slot for a function, a stack and a peer, or NULL if there is no room.
 * `number`, below 256, stands for the name. */
struct sfp_exchange *operations_exchange(struct thread *thread, node_id node, unsigned number,
                                         const char *name, int32_t peer);
/* Says in the file that the process has loaded an MPI library whose calls are not counted. */
void operations_note_unknown_mpi(const char *name);

/* As in struct device_recorder. */
struct sfp_device *operations_device(enum sfp_device_kind kind, uint32_t device, node_id node,
                                     const char *text);

#endif
