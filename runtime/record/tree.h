/* A tree of stacks in the file, with a private index. It has one writer at a
 * time, whose signals are blocked. */
#ifndef SFPROF_TREE_H
#define SFPROF_TREE_H

#include "base/sys.h"
#include "format.h"

/* Starts zeroed, but for `owner`. */
struct tree {
    uint32_t owner; /* the thread's number */
    struct tree_entry *index;
    size_t index_size;
    size_t count;
    struct sfp_node *spare;
    uint64_t spare_offset;
    size_t spare_count;
};

/* The node of a stack, whose innermost address is first. NULL if there is no room. */
struct sfp_node *tree_node(struct tree *tree, const uint64_t *addresses, size_t depth);

/* Charges a node, or counts the samples as lost if it is NULL. */
void node_add(struct sfp_node *node, int64_t ns, uint32_t samples);

/* Charges time to a mark at the root. */
void tree_add_mark(struct tree *tree, enum sfp_mark mark, int64_t ns);

#endif
