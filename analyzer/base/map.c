#include "base/map.h"

#include "base/memory.h"

struct map_entry {
    uint64_t a;
    uint64_t b;
    uint32_t value;
    bool used;
};

static inline struct map_entry *probe(const struct map *map, uint64_t a, uint64_t b)
{
    uint64_t hash = a * UINT64_C(0x9e3779b97f4a7c15);
    hash = (hash ^ hash >> 32 ^ b) * UINT64_C(0xd6e8feb86659fd93);
    for (size_t at = hash ^ hash >> 32;; at++) {
        struct map_entry *entry = &map->entries[at & (map->capacity - 1)];
        if (!entry->used || (entry->a == a && entry->b == b))
            return entry;
    }
}

__attribute__((noinline)) static void grow(struct map *map)
{
    struct map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 16;
    map->entries = allocate(map->capacity, sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].used)
            *probe(map, old.entries[i].a, old.entries[i].b) = old.entries[i];
    free(old.entries);
}

uint32_t *map_slot(struct map *map, uint64_t a, uint64_t b)
{
    if (2 * map->count >= map->capacity)
        grow(map);
    struct map_entry *entry = probe(map, a, b);
    if (!entry->used) {
        *entry = (struct map_entry){a, b, NONE, true};
        map->count++;
    }
    return &entry->value;
}

bool map_add(struct map *map, uint64_t a, uint64_t b)
{
    uint32_t *slot = map_slot(map, a, b);
    if (*slot != NONE)
        return false;
    *slot = 0;
    return true;
}

uint32_t map_get(const struct map *map, uint64_t a, uint64_t b)
{
    if (map->count == 0)
        return NONE;
    const struct map_entry *entry = probe(map, a, b);
    return entry->used ? entry->value : NONE;
}

void map_deinit(struct map *map)
{
    free(map->entries);
    *map = (struct map){0};
}
