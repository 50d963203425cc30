/* A process's snapshots of registers. Few processes need them, so they are read on demand. */
#ifndef SFPROF_RECORDING_SNAPSHOTS_H
#define SFPROF_RECORDING_SNAPSHOTS_H

#include "recording/recording.h"

struct snapshot {
    struct address address;
    uint32_t thread;
    struct sfp_snapshot stored;
};
typedef VEC(struct snapshot) snapshots;

/* Appends those that the image's file still holds. */
void snapshots_read(const struct image *image, snapshots *list);

#endif
