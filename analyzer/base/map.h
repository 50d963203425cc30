/* A hash map from a pair of words to an index. It starts zeroed. */
#ifndef SFPROF_BASE_MAP_H
#define SFPROF_BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct map {
    struct map_entry *entries;
    size_t count;
    size_t capacity;
};

/* Two indices as one word of a key. */
static inline uint64_t pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* The key's value, which is NONE when the key is new. The address holds until
 * the next call. */
uint32_t *map_slot(struct map *map, uint64_t a, uint64_t b);
/* For a map that is a set. Gives whether the key is new. */
bool map_add(struct map *map, uint64_t a, uint64_t b);
/* The key's value, or NONE. */
uint32_t map_get(const struct map *map, uint64_t a, uint64_t b);
void map_deinit(struct map *map);

#endif
