/* The chunks of a process file that count operations: calls of MPI, and work on CUDA devices.
 * format.h has the rules that they follow. */
#ifndef SFPROF_FORMAT_OPERATIONS_H
#define SFPROF_FORMAT_OPERATIONS_H

#include <stdint.h>

/* Some operations of one kind, from one stack. */
struct sfp_operations {
    uint64_t count;
    uint64_t ns;
    uint64_t first_ns; /* when the first began, since the header's `start_ns` */
    uint64_t last_ns;  /* when the last ended */
};

enum sfp_exchange_kind {
    SFP_EXCHANGE_EMPTY = 0,
    SFP_EXCHANGE_SIZED = 1,
    SFP_EXCHANGE_UNSIZED = 2,         /* the bytes of some of its calls are not known */
    SFP_EXCHANGE_UNKNOWN_LIBRARY = 3, /* no call: `name` is an MPI whose calls are not counted */
};

#define SFP_NO_PEER (-1)

/* An EXCHANGES chunk is an array of these: one thread's calls of one MPI function from one stack,
 * as far as they concern one peer. A call with several peers is in `calls` under the first. */
struct sfp_exchange {
    uint32_t kind; /* enum sfp_exchange_kind; stored last */
    uint32_t node; /* file offset / 8 */
    int32_t peer;  /* its rank in MPI_COMM_WORLD, or SFP_NO_PEER */
    char name[28]; /* "MPI_Send", padded with NULs */
    struct sfp_operations calls;
    uint64_t awaited_ns; /* of the calls that waited for this peer, alone or among others */
    uint64_t sent_bytes;
    uint64_t received_bytes;
};

enum sfp_device_kind {
    SFP_DEVICE_SUMMARY = 0, /* all of a device's work: `ns` is the time in which any was running */
    SFP_DEVICE_KERNEL = 1,  /* the text is its linker name */
    SFP_DEVICE_COPY = 2,    /* the text is its direction, or "fill" */
    SFP_DEVICE_NAME = 3,
    SFP_DEVICE_GAP = 4, /* while `count` is not 0, the text says what the recording lacks */
};

/* A DEVICE chunk is this struct and then a NUL-terminated text. */
struct sfp_device {
    uint32_t kind; /* enum sfp_device_kind */
    uint32_t device;
    uint32_t node;    /* the stack that asked for the work, or 0 */
    uint32_t inexact; /* not 0 in a summary whose `ns` is not known */
    struct sfp_operations work;
    uint64_t bytes;
};

/* The directions of copies that findings look for. */
#define SFP_COPY_TO_DEVICE "host to device"
#define SFP_COPY_TO_HOST "device to host"

#endif
