/* A tree of stacks in the file, with their values. Every source of samples records through it. It
 * has one writer at a time, whose signals are blocked. */
#ifndef SFPROF_TREE_H
#define SFPROF_TREE_H

#include "record/values.h"

/* Starts zeroed, but for `owner`. */
struct tree {
    uint32_t owner; /* the thread's number */
    struct slots nodes;
    struct index index;
    struct values values;
};

/* A node, as the file names it: its offset / 8. 0 is none. */
typedef uint32_t node_id;

/* A stretch of the process's life, as totals_age_ns() counts it. */
struct period {
    int64_t start_ns;
    int64_t end_ns;
};

/* The node of a stack, whose innermost address is first. 0 if there is no room. */
node_id tree_node(struct tree *tree, const uint64_t *addresses, size_t depth);

/* Any thread may ask these, of any tree. A parent has a smaller id than its child. */
uint64_t node_address(node_id node);
node_id node_parent(node_id node);

/* Records a sample. `count` is how many times the stack was seen. With no node, they are lost. */
void tree_add(struct tree *tree, node_id node, enum sfp_metric metric, int64_t value,
              uint32_t count, struct period period);

/* Charges the profiler's own CPU time, which is too little to be worth a time axis. */
void tree_add_own_time(struct tree *tree, int64_t ns);

#endif
