/* Chooses the blocks of memory to follow: every large one, and small ones by sampling their bytes.
 * Signals may be open. */
#ifndef SFPROF_ALLOCATIONS_H
#define SFPROF_ALLOCATIONS_H

#include "base/sys.h"

#define LARGE_BLOCK_BYTES ((size_t)64000)

/* The bytes of small blocks that this thread may ask for before one is sampled. */
extern __attribute__((visibility("hidden"))) THREAD_LOCAL int64_t allocation_countdown;

/* Every allocation asks this. If so, allocation_record() is to be told of the block. */
static inline bool allocation_is_wanted(size_t size)
{
    return __builtin_expect(
        size >= LARGE_BLOCK_BYTES || (allocation_countdown -= (int64_t)size) < 0, 0);
}

/* `block` is NULL if the process is not recording, or the allocation failed. */
void allocation_record(const void *block, size_t size);
/* Records that a block is freed. Returns the bytes that it was followed with, or 0. */
uint64_t allocation_forget(const void *block);

#endif
