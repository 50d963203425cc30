/* The strongly connected components of a call graph: its cycles, and the functions in none. */
#ifndef SFPROF_GPROF_COMPONENTS_H
#define SFPROF_GPROF_COMPONENTS_H

#include "model/profile.h"

/* The arcs at each function: first[function], next[that arc], and so on until NONE. */
struct arc_lists {
    uint32_t *first;
    uint32_t *next;
};

/* Members are functions[start] up to functions[end], in the order that they were reached. */
struct component {
    uint32_t start;
    uint32_t end;
};

struct components {
    struct arc_lists callers;
    struct arc_lists callees;
    VEC(uint32_t) functions;
    VEC(struct component) all; /* each after all that it calls */
};

void components_init(struct components *components, const struct profile *profile);
void components_deinit(struct components *components);

#endif
