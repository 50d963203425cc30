/* Follows blocks of memory from their allocation until they are freed, and keeps in the file what
 * each stack holds now and held at the peak: see struct sfp_holder. Call with signals blocked,
 * unless a function says otherwise. */
#ifndef SFPROF_HEAP_H
#define SFPROF_HEAP_H

#include "record/tree.h"

/* Counters, two for each block that is followed. It is replaced as it fills, and never freed. */
struct heap_filter {
    uint64_t mask;
    uint8_t counts[];
};
extern __attribute__((visibility("hidden"))) struct heap_filter *heap_filter;

static inline uint8_t *heap_counter(struct heap_filter *filter, const void *block, unsigned which)
{
    uint64_t hash = (uintptr_t)block * UINT64_C(0x9e3779b97f4a7c15);
    return &filter->counts[(which ? scramble(hash) : hash >> 36) & filter->mask];
}

/* False for nearly all blocks that are not followed. Every free() asks, with signals open. */
static inline bool heap_may_follow(const void *block)
{
    struct heap_filter *filter = LOAD(heap_filter);
    return __builtin_expect(*heap_counter(filter, block, 0), 0) && *heap_counter(filter, block, 1);
}

/* Forgets all blocks. */
void heap_start(void);

/* A loop is given the same addresses again and again. So a thread may park the record of a large
 * block that it frees, if that was wholly touched, and use the record again without the lock.
 * This is one thread's, and starts zeroed. */
struct parked_blocks {
    struct index index; /* by address */
};

struct freed {
    uint64_t bytes; /* that the block was added with, or 0 if it was not followed */
    node_id node;
};

/* `bytes` is its size, or for one that was sampled the bytes that it stands for. Returns the node's
 * holder, or NULL. */
struct sfp_holder *heap_add(const void *address, uint64_t bytes, bool sampled, node_id node);
/* `parked` is NULL if the record is not to be parked. */
struct freed heap_remove(const void *address, struct parked_blocks *parked);

/* The same two for a parked record, with signals open. They do nothing if there is none, or if the
 * figures for the peak must change. */
bool heap_add_parked(struct parked_blocks *parked, const void *address, uint64_t bytes,
                     struct sfp_holder *holder);
struct freed heap_remove_parked(struct parked_blocks *parked, const void *address);

/* Asks the kernel which pages of the live blocks are in memory. Unless `now`, it takes no more than
 * a small share of the time. */
void heap_look_at_pages(bool now);

#endif
