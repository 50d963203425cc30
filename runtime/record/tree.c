#include "record/tree.h"

#include "record/store.h"

static struct sfp_node *node_at(node_id node)
{
    return store_at(node * UINT64_C(8));
}

uint64_t node_address(node_id node)
{
    return node_at(node)->address;
}

node_id node_parent(node_id node)
{
    return node_at(node)->parent;
}

/* A key stands for a parent and an address. Where two pairs share one, the later takes the next. */
static node_id find_child(struct tree *tree, node_id parent, uint64_t address)
{
    uint64_t key = address + scramble(parent);
    for (node_id found; !key || (found = (uintptr_t)index_find(&tree->index, key)); key++)
        if (key && node_at(found)->address == address && node_at(found)->parent == parent)
            return found;
    struct sfp_node *node =
        index_make_room(&tree->index)
            ? slots_take(&tree->nodes, SFP_CHUNK_NODES, tree->owner, sizeof *node)
            : NULL;
    if (!node)
        return 0;
    node->parent = parent;
    STORE(node->address, address);
    node_id id = (tree->nodes.offset - sizeof *node) / 8;
    index_add(&tree->index, key, (void *)(uintptr_t)id);
    return id;
}

node_id tree_node(struct tree *tree, const uint64_t *addresses, size_t depth)
{
    node_id node = 0;
    while (depth-- > 0 && (node = find_child(tree, node, addresses[depth])))
        ;
    return node;
}

void tree_add(struct tree *tree, node_id node, enum sfp_metric metric, int64_t value,
              uint32_t count, struct period period)
{
    if (!node) {
        ADD(store_header->lost_samples, count);
        return;
    }
    if (metric == SFP_METRIC_CPU || metric == SFP_METRIC_WAIT) {
        struct sfp_node *stored = node_at(node);
        stored->ns += larger(value, 0);
        stored->samples = smaller((int64_t)stored->samples + count, UINT32_MAX);
    }
    if (value > 0)
        values_add(&tree->values, node, metric, value, period.start_ns, period.end_ns);
}

void tree_add_own_time(struct tree *tree, int64_t ns)
{
    node_id node = find_child(tree, 0, SFP_MARK_PROFILER);
    if (node)
        node_at(node)->ns += larger(ns, 0);
}
