/* The parts of a profile that are counted, and not sampled: calls of MPI, and work on devices.
 * docs/mpi.md and docs/cuda.md say what the figures mean. */
#ifndef SFPROF_MODEL_OPERATIONS_H
#define SFPROF_MODEL_OPERATIONS_H

#include "base/memory.h"

#include <stdbool.h>

/* The operations of one name that one of the user's lines asked for. */
struct operation_sum {
    const char *name;  /* of an MPI function or a kernel, or a copy's direction */
    uint32_t function; /* or NONE */
    uint32_t line;     /* or NONE */
    uint64_t count;
    double seconds;
    bool divided; /* a filter took only some of them, so no figure of theirs is known */
    bool lossy;   /* some are missing from the recording */
};

static inline bool operation_is_counted(const struct operation_sum *operation)
{
    return !operation->divided && !operation->lossy;
}

struct traffic {
    uint64_t sent_bytes;
    uint64_t received_bytes;
};

struct peer {
    int32_t rank;
    double seconds; /* in calls that waited for it, alone or among others */
    struct traffic traffic;
};

typedef VEC(struct peer) peer_list;

/* The time that one rank spent on something. */
struct rank_time {
    int32_t rank; /* or -1 */
    double seconds;
};

/* Over all ranks. */
struct mpi_call {
    struct operation_sum operation;
    bool sized; /* whether `traffic` is known */
    struct traffic traffic;
    uint32_t ranks; /* that made the call */
    struct rank_time least;
    struct rank_time most;
    peer_list peers;       /* the late one first; then the longest awaited, and then by bytes */
    bool together;         /* it waited for several at once, so their times tell none apart */
    struct rank_time late; /* the peer that it mostly waited for */
};

/* A kernel, or copies in one direction. */
struct device_work {
    struct operation_sum operation;
    bool is_copy;
    uint64_t bytes;
};

typedef VEC(struct device_work) work_list;

/* As one process used it. */
struct device {
    const char *name;
    uint32_t process;
    bool timed;          /* whether the next two are known */
    double busy_seconds; /* in which any of its work was running */
    double idle_seconds; /* the rest, from its first work to its last */
    work_list work;      /* longest first */
};

/* Longest first. Those whose time is not known come last. */
int compare_operations(const void *left, const void *right);

struct profile;
/* The work of all devices, summed by name and line, longest first. The caller frees it. */
work_list sum_device_work(const struct profile *profile);

#endif
