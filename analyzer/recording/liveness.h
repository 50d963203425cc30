/* Whether the process of a file is still running. One that was killed leaves the header of one that
 * runs, so the kernel is asked. */
#ifndef SFPROF_RECORDING_LIVENESS_H
#define SFPROF_RECORDING_LIVENESS_H

#include "format.h"

struct liveness {
    bool local;              /* it ran on this host */
    bool ended;              /* for certain, so its file will not change */
    uint64_t resident_bytes; /* 0 unless it is running here */
};

/* `name` is the file's base name. */
struct liveness liveness_of(const char *name, const struct sfp_header *header);

#endif
