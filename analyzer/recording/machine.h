/* Finding what this process may use of its host. */
#ifndef SFPROF_RECORDING_MACHINE_H
#define SFPROF_RECORDING_MACHINE_H

#include "base/json.h"
#include "model/build.h"

/* The least that the host, the affinity, the control groups and a Slurm allocation allow. */
struct machine this_machine(void);

/* As records and reports hold it: null for one that is not known. */
json_t *machine_json(const struct machine *machine);

/* Lowers the cores and memory to the limits of the control groups, of version 1 or 2, that
 * `membership` lists as /proc/self/cgroup does. `mount` is where they are mounted. */
void limit_by_cgroups(struct machine *machine, const char *membership, const char *mount);

#endif
