/* Which stack made an OpenMP task. The library is given one of a set of stubs in place of the
 * task's body, and the stub's number names both. The task's data are left as they are. */
#ifndef SFPROF_ORIGINS_H
#define SFPROF_ORIGINS_H

#include "record/tree.h"

/* A body, and a stack that made tasks of it. Never freed. */
struct origin;

/* Forgets the stacks. The stubs go on working, since a forked child may still have tasks. */
void origins_start(void);

/* The function to run for a task that the caller is making: a stub, or failing that `body`. Signals
 * may be open. */
void *origins_wrap(void *body);
/* Where the stubs lead. libgomp passes a body one argument, and libomp two. */
long origins_run(long first, long second, unsigned number);

/* The stack, or 0. `origin` may be NULL. */
node_id origin_node(const struct origin *origin);

#endif
