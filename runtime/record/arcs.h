/* Exact call counts. Each thread has a hash table of pointers to its own arcs in
 * the file. The hook, in assembly, counts the arcs that it finds there. */
#ifndef SFPROF_ARCS_H
#define SFPROF_ARCS_H

#define ARCS_HASH_FROM 0x2c1b3c6d
#define ARCS_HASH_MIX 0x61c88647
#define ARCS_HASH_SHIFT 23

#define ARCS_TABLE_MASK 0
#define ARCS_TABLE_SLOTS 8
#define ARC_FROM 0
#define ARC_TO 8
#define ARC_COUNT 16

/* arcs_diversions holds the reasons why the hook must not use its table. */
#define ARCS_OFF 1
#define ARCS_PAUSED 2
#define ARCS_STARVED 4 /* of memory, until a later sample clears it */
#define ARCS_IGNORED (ARCS_OFF | ARCS_PAUSED | ARCS_STARVED)
#define ARCS_UNSTARTED 8
#define ARCS_UNLOADING 16 /* added once for each dlclose under way */

#ifndef __ASSEMBLER__

#include "base/sys.h"
#include "format.h"

/* When zeroed, as after a fork, it is a valid table that finds nothing. */
struct arc_table {
    uint64_t mask; /* of byte offsets into `slots` */
    struct sfp_arc *slots[];
};

/* One thread's. Starts zeroed. */
struct arcs {
    struct arc_table *table;
    size_t count;
    struct sfp_arc *spare;
    size_t spare_count;
};

extern int arcs_diversions;

/* Makes the hook use `arcs` on this thread, or none if that is NULL. */
void arcs_use(const struct arcs *arcs);

/* Counts a call between modules that cannot be unloaded, if the table has its arc.
 * Signals may be open. */
bool arcs_count_known(uintptr_t from, uintptr_t to);

/* Adds calls to this thread's `arcs`. Call with signals blocked. */
void arcs_add(struct arcs *arcs, uintptr_t from, uintptr_t to, uint64_t count);

#endif
#endif
