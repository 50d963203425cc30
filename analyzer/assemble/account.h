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

/* waits.c */
void survey_waits(struct account *account);
/* Gives the part of the time that counts as waiting. */
double add_wait(struct account *account, const struct stack *stack, const struct node *node,
                double time);

/* operations.c: calls of MPI, and work on devices. `stack_of` has each node's stack. */
void add_operations(struct account *account, const uint32_t *stack_of);

/* regions.c */
void add_parallelism(struct account *account, const struct stack *stack, uint32_t thread,
                     const struct sample *sample);
void sum_regions(struct account *account);

#endif
