/* Keeps the registers of a few of a thread's samples, from which the analyzer works out the
 * addresses that hot code touches. For the signal handler. */
#ifndef SFPROF_SNAPSHOTS_H
#define SFPROF_SNAPSHOTS_H

#include "base/sys.h"
#include "format.h"

/* Starts zeroed. */
struct snapshots {
    struct sfp_snapshot *slots;
    uint64_t offered;
};

void snapshots_offer(struct snapshots *snapshots, uint32_t owner, const ucontext_t *context);

#endif
