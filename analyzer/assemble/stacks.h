/* From stacks of addresses to frames of source functions. Inlined functions and those lost to tail
 * calls are added; start-up code, the profiler's wrappers and the insides of OpenMP and MPI are
 * folded away. Each distinct stack is worked out once, whatever the number of processes. */
#ifndef SFPROF_ASSEMBLE_STACKS_H
#define SFPROF_ASSEMBLE_STACKS_H

#include "assemble/catalog.h"

#define MARK_PYTHON_START "<Python start-up and exit>"

enum zone {
    ZONE_STARTUP, /* before main, or before a thread's own function */
    ZONE_PLAIN,
    ZONE_OPENMP,
    ZONE_MPI,
};

struct stack {
    uint32_t program;
    uint32_t frame;         /* under which its callees go */
    uint32_t own;           /* the frame that takes its time */
    struct address leaf;    /* the innermost instruction; its module is NONE under most marks */
    struct address outside; /* the innermost instruction of the user's that is in no OpenMP body */
    struct address wrapped; /* under the profiler's wrappers, the call that led to them */
    uint32_t unwrapped;     /* and the stack of that call */
    bool calling;           /* the next address was called by `leaf` */
    bool denormal;
    bool in_python; /* one of its frames is Python's */
    enum zone zone;
    bool waiting;        /* in a call of its zone that waits for other threads or ranks */
    uint32_t region;     /* the outermost that it is in */
    uint32_t user;       /* the frame of its innermost function of the user's */
    uint32_t outer_call; /* the library function that `user` called */
};

struct stacks {
    struct catalog *catalog;
    struct stack *all; /* one for each of the recording's branches */
    bool *known;
    struct map regions;
};

void stacks_init(struct stacks *stacks, struct catalog *catalog);
void stacks_deinit(struct stacks *stacks);

/* The stack of a node of a program. That of its parent must have been asked for. */
const struct stack *stacks_reach(struct stacks *stacks, uint32_t program, const struct node *node);

/* Whether code only starts a program or a thread. */
bool is_startup(const struct catalog *catalog, struct code_site code_site);

#endif
