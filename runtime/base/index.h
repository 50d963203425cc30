/* A hash table of pointers, in private memory. It has one user at a time. */
#ifndef SFPROF_INDEX_H
#define SFPROF_INDEX_H

#include "base/sys.h"

struct entry {
    uint64_t key; /* 0 where there is none */
    void *item;
};

/* Starts zeroed. */
struct index {
    struct entry *entries;
    size_t size;
    size_t count;
};

/* The item with a key, or NULL. */
void *index_find(const struct index *index, uint64_t key);
/* Makes sure that the next index_add() has room. */
bool index_make_room(struct index *index);
/* The key is new, and not 0. */
void index_add(struct index *index, uint64_t key, void *item);
/* Returns the item that had the key, or NULL. */
void *index_remove(struct index *index, uint64_t key);
void index_free(struct index *index);

#endif
