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

/* `bytes` is its size, or for one that was sampled the bytes that it stands for. */
void heap_add(const void *block, uint64_t bytes, bool sampled, node_id node);
/* Returns the bytes that it was added with, and then gives its node; or 0. */
uint64_t heap_remove(const void *block, node_id *node);

/* Asks the kernel which pages of the live blocks are in memory. Unless `now`, it takes no more than
 * a small share of the time. */
void heap_look_at_pages(bool now);

#endif
