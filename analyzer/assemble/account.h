/* One process's samples, on their way into a profile. */
#ifndef SFPROF_ASSEMBLE_ACCOUNT_H
#define SFPROF_ASSEMBLE_ACCOUNT_H

#include "assemble/assembly.h"

struct thread_notes {
    bool in_team; /* it was seen in an OpenMP region or runtime */
    double hottest_seconds;
};

struct account {
    struct assembly *assembly;
    const struct image *image;
    struct process *process;
    struct rank *rank;
    struct thread_notes *notes;
    struct tally functions;  /* CPU time, by thread and function */
    struct tally regions;    /* CPU time, by thread and region */
    struct tally teams;      /* by metric and region */
    double child_wait_share; /* of its waiting for children, the part that no recorded child
                                explains */
};

static inline const struct stack *stack_at(const struct account *account, uint32_t node)
{
    return &account->assembly->stacks.all[account->assembly->tables.nodes.items[node].branch];
}

/* waits.c */
void survey_waits(struct account *account);
/* Gives the part of the time that counts as waiting. */
double add_wait(struct account *account, const struct stack *stack, const struct node *node,
                double time);

/* operations.c: calls of MPI, and work on devices. */
void add_operations(struct account *account);

/* regions.c */
void add_parallelism(struct account *account, const struct stack *stack, uint32_t thread,
                     const struct sample *sample);
void sum_regions(struct account *account);

#endif
