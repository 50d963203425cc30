/* Chooses the blocks of memory to follow: every large one, and small ones by sampling their bytes.
 * Signals may be open. */
#ifndef SFPROF_ALLOCATIONS_H
#define SFPROF_ALLOCATIONS_H

#include "memory/heap.h"
#include "sample/known_stacks.h"

#define LARGE_BLOCK_BYTES ((size_t)64000)

/* What lets a thread's loops record their blocks with no system call. Starts zeroed. */
struct allocating {
    int64_t blocks; /* that were recorded without it */
    bool busy;
    struct known_stacks stacks;
    struct parked_blocks parked;
    struct tally *tallies;
    struct index by_node; /* of the tallies */
    int64_t settled_ns;
};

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
/* For each CPU sample, with signals blocked: puts the tallies on the time axis. */
void allocations_settle(struct thread *thread);

#endif
