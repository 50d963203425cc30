/* What the functions of OpenMP, MPI and libc do, going by their names. A name may be NULL. */
#ifndef SFPROF_MODEL_LIBRARY_CALLS_H
#define SFPROF_MODEL_LIBRARY_CALLS_H

#include <stdbool.h>

/* Spinning has no symbol in a stripped runtime, so all time inside it is waiting but that under the
 * entry points that do work. */
bool waits_in_openmp(const char *entry);
bool waits_in_mpi(const char *entry);
/* Whether an OpenMP runtime calls this function of libc as it spins. */
bool serves_spinning(const char *name);
/* Copying a message is work, whichever call of MPI does it. */
bool moves_data(const char *name);

#endif
