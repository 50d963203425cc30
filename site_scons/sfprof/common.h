/* What both the analyzer and the SCons tool must know. The one includes this file, and the other
 * reads it (common.py), so each value is one string of words. */
#ifndef SFPROF_COMMON_H
#define SFPROF_COMMON_H

/* Programs that only start others. A suffix after a dot, as in mpirun.mpich, does not count. */
#define SHELLS "sh dash bash ksh zsh csh tcsh"
#define WRAPPERS "env time nice numactl taskset sfprof"
#define MPI_LAUNCHERS "mpirun mpiexec srun ibrun aprun jsrun"
#define REMOTE_LAUNCHERS "ssh sfbatch"
#define OTHER_LAUNCHERS                                                                            \
    "make xargs orterun orted prterun prte prted hydra_pmi_proxy hydra_bstrap_proxy"

#endif
