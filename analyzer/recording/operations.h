/* Calls of MPI and work on devices, as one process file counts them. */
#ifndef SFPROF_RECORDING_OPERATIONS_H
#define SFPROF_RECORDING_OPERATIONS_H

#include "base/memory.h"
#include "format_operations.h"

#include <stdbool.h>

/* Operations of one name, from one stack. */
struct series {
    const char *name;
    uint32_t node; /* or NONE */
    struct sfp_operations sum;
    bool divided; /* the selection takes only some of them, so their figures are not known */
};

struct exchange {
    struct series series;
    int32_t peer; /* or negative */
    bool sized;
    uint64_t awaited_ns;
    uint64_t sent_bytes;
    uint64_t received_bytes;
};

struct device_record {
    struct series series;
    enum sfp_device_kind kind;
    uint32_t device;
    bool inexact;
    uint64_t bytes;
};

/* Starts zeroed. */
struct operations {
    bool counts_mpi;         /* it has some exchanges, whether they are selected or not */
    const char *unknown_mpi; /* the library whose calls were not counted, or NULL */
    VEC(struct exchange) exchanges;
    VEC(struct device_record) device_records;
};

void operations_deinit(struct operations *operations);

#endif
