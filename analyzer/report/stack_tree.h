/* A profile's stacks by function, without their lines, under a root for each program. */
#ifndef SFPROF_REPORT_STACK_TREE_H
#define SFPROF_REPORT_STACK_TREE_H

#include "model/profile.h"

struct stack_node {
    uint32_t parent;   /* comes before its children; NONE for a program */
    uint32_t function; /* NONE for a program */
    uint32_t program;
    figures self; /* of stacks that end here */
};

typedef VEC(struct stack_node) stack_tree;

/* The caller frees the vector. `node_of` is NULL, or gets the node of each frame. */
stack_tree stack_tree_of(const struct profile *profile, uint32_t *node_of);

#endif
