#include "report/stack_tree.h"

static uint32_t find_node(stack_tree *tree, struct map *index, uint32_t parent, uint32_t function,
                          uint32_t program)
{
    uint32_t *slot = map_slot(index, pair(parent, function), program);
    if (*slot >= tree->count) {
        *slot = tree->count;
        *VEC_PUSH(*tree) = (struct stack_node){parent, function, program, {0}};
    }
    return *slot;
}

stack_tree stack_tree_of(const struct profile *profile, uint32_t *node_of)
{
    stack_tree tree = {0};
    struct map index = {0};
    AUTO_FREE uint32_t *own = node_of ? NULL : allocate(profile->frames.count, sizeof *own);
    node_of = node_of ? node_of : own;
    VEC_EACH (frame, profile->frames) {
        uint32_t parent = frame->parent == NONE
                              ? find_node(&tree, &index, NONE, NONE, frame->program)
                              : node_of[frame->parent];
        uint32_t node = find_node(&tree, &index, parent, frame->function, frame->program);
        node_of[VEC_INDEX(profile->frames, frame)] = node;
        figures_add(tree.items[node].self, frame->self);
    }
    map_deinit(&index);
    return tree;
}
