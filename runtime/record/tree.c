#include "record/tree.h"

#include "record/store.h"

struct tree_entry {
    struct sfp_node *node;
    uint32_t id; /* what its children have as `parent` */
};

static struct tree_entry *find(const struct tree *tree, uint32_t parent, uint64_t address)
{
    for (size_t i = scramble(address + scramble(parent));; i++) {
        struct tree_entry *entry = &tree->index[i & (tree->index_size - 1)];
        if (!entry->node || (entry->node->address == address && entry->node->parent == parent))
            return entry;
    }
}

static bool make_room_in_index(struct tree *tree)
{
    if (2 * tree->count < tree->index_size)
        return true;
    struct tree_entry *old = tree->index;
    size_t old_size = tree->index_size;
    size_t size = old ? 2 * old_size : PAGE_BYTES / sizeof *old;
    struct tree_entry *index = pages_new(size * sizeof *index);
    if (!index)
        return false;
    tree->index = index;
    tree->index_size = size;
    if (!old)
        return true;
    for (size_t i = 0; i < old_size; i++)
        if (old[i].node)
            *find(tree, old[i].node->parent, old[i].node->address) = old[i];
    SYS(munmap, old, old_size * sizeof *old);
    return true;
}

static bool add_node(struct tree *tree, struct tree_entry *entry, uint32_t parent, uint64_t address)
{
    if (!tree->spare_count) {
        size_t count = smaller(larger((int64_t)tree->count / 2, 24), 4096);
        tree->spare = store_reserve(tree->owner, count * sizeof *tree->spare);
        if (!tree->spare)
            return false;
        tree->spare_offset = store_publish(tree->spare, SFP_CHUNK_NODES);
        tree->spare_count = count;
    }
    *entry = (struct tree_entry){tree->spare++, tree->spare_offset / 8};
    tree->spare_offset += sizeof *tree->spare;
    tree->spare_count--;
    tree->count++;
    entry->node->parent = parent;
    STORE(entry->node->address, address);
    return true;
}

struct sfp_node *tree_node(struct tree *tree, const uint64_t *addresses, size_t depth)
{
    struct tree_entry parent = {0};
    while (depth-- > 0) {
        if (!make_room_in_index(tree))
            return NULL;
        struct tree_entry *entry = find(tree, parent.id, addresses[depth]);
        if (!entry->node && !add_node(tree, entry, parent.id, addresses[depth]))
            return NULL;
        parent = *entry;
    }
    return parent.node;
}

void node_add(struct sfp_node *node, int64_t ns, uint32_t samples)
{
    if (!node) {
        ADD(store_header->lost_samples, samples);
        return;
    }
    node->ns += larger(ns, 0);
    node->samples = smaller((int64_t)node->samples + samples, UINT32_MAX);
}

void tree_add_mark(struct tree *tree, enum sfp_mark mark, int64_t ns)
{
    uint64_t address = mark;
    node_add(tree_node(tree, &address, 1), ns, 0);
}
