/* Recognises an MPI rank from what its launcher left, with no MPI library. */
#ifndef SFPROF_JOB_H
#define SFPROF_JOB_H

#include <stddef.h>

/* Returns the rank, and a name that only the ranks of this job share; or -1. */
int job_identify(char *job, size_t size);

#endif
