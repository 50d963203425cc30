/* Hands out the slots of one kind of chunk, and adds chunks as they run out. It has one user at a
 * time, whose signals are blocked. */
#ifndef SFPROF_SLOTS_H
#define SFPROF_SLOTS_H

#include "base/sys.h"
#include "format.h"

/* Starts zeroed. */
struct slots {
    uint8_t *next;
    uint64_t offset; /* of `next` in the file */
    size_t left;
    size_t taken;
};

/* A zeroed slot, or NULL. It starts `size` bytes before the new `offset`. */
void *slots_take(struct slots *slots, enum sfp_chunk_kind kind, uint32_t owner, size_t size);

#endif
