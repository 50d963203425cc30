#include "base/index.h"

static size_t home(const struct index *index, uint64_t key)
{
    return scramble(key) & (index->size - 1);
}

/* The entry that holds a key, or the empty one where it belongs. */
static struct entry *locate(const struct index *index, uint64_t key)
{
    size_t at = home(index, key);
    while (index->entries[at].key && index->entries[at].key != key)
        at = (at + 1) & (index->size - 1);
    return &index->entries[at];
}

void *index_find(const struct index *index, uint64_t key)
{
    return index->size ? locate(index, key)->item : NULL;
}

bool index_make_room(struct index *index)
{
    if (2 * index->count < index->size)
        return true;
    size_t size = index->size ? 2 * index->size : PAGE_BYTES / sizeof *index->entries;
    struct index grown = {pages_new(size * sizeof *index->entries), size, 0};
    if (!grown.entries)
        return false;
    for (size_t i = 0; i < index->size; i++)
        if (index->entries[i].key)
            index_add(&grown, index->entries[i].key, index->entries[i].item);
    index_free(index);
    *index = grown;
    return true;
}

void index_add(struct index *index, uint64_t key, void *item)
{
    *locate(index, key) = (struct entry){key, item};
    index->count++;
}

void *index_remove(struct index *index, uint64_t key)
{
    void *item = index_find(index, key);
    if (!item)
        return NULL;
    /* Later entries move up into the gap, where that is on their way from home. */
    size_t mask = index->size - 1, gap = locate(index, key) - index->entries;
    for (size_t at = (gap + 1) & mask; index->entries[at].key; at = (at + 1) & mask)
        if (((at - home(index, index->entries[at].key)) & mask) >= ((at - gap) & mask)) {
            index->entries[gap] = index->entries[at];
            gap = at;
        }
    index->entries[gap] = (struct entry){0};
    index->count--;
    return item;
}

void index_free(struct index *index)
{
    if (index->entries)
        SYS(munmap, index->entries, index->size * sizeof *index->entries);
    *index = (struct index){0};
}
