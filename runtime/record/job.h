/* Recognises an MPI rank from what its launcher left, with no MPI library. */
#ifndef SFPROF_JOB_H
#define SFPROF_JOB_H

#include <stdbool.h>

struct job {
    int rank;
    int ranks;      /* or -1 if the launcher does not say */
    char name[256]; /* which only the ranks of this job share */
};

/* Returns whether the process is a rank. */
bool job_identify(struct job *job);

#endif
