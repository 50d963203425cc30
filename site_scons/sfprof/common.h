/* What both the analyzer and the SCons tool must know. The one includes this file, and the other
 * reads it (common.py), so each value is one string of words. */
#ifndef SFPROF_COMMON_H
#define SFPROF_COMMON_H

/* Programs that only start others. A suffix after a dot, as in mpirun.mpich, does not count. */
#define SHELLS "sh dash bash ksh zsh csh tcsh"
#define WRAPPERS "env time nice numactl taskset sfprof sfprof-record"
#define MPI_LAUNCHERS "mpirun mpiexec srun ibrun aprun jsrun"
#define REMOTE_LAUNCHERS "ssh sfbatch"
#define OTHER_LAUNCHERS                                                                            \
    "make xargs orterun orted prterun prte prted hydra_pmi_proxy hydra_bstrap_proxy"

/* The flags for call counts. A link also needs the folders of the runtime and of its start file.
 * A compiler's own sysroot may have an older glibc than the runtime's: hence undefined symbols. */
#define COMPILE_FLAGS "-pg -mfentry -g -fasynchronous-unwind-tables"
#define LINKER_OPTIONS "--build-id,--allow-shlib-undefined"
/* They keep the runtime even in a link whose own objects never call it. */
#define RUNTIME_FLAGS "-Wl,--push-state,--no-as-needed -lsfprof -Wl,--pop-state"

/* The variables that set performance. A recording holds their values. */
#define PERFORMANCE_VARIABLES                                                                      \
    "OMP_NUM_THREADS OMP_THREAD_LIMIT OMP_DYNAMIC OMP_SCHEDULE OMP_WAIT_POLICY OMP_PROC_BIND "     \
    "OMP_PLACES OMP_NESTED OMP_MAX_ACTIVE_LEVELS GOMP_SPINCOUNT GOMP_CPU_AFFINITY KMP_AFFINITY "   \
    "KMP_BLOCKTIME OPENBLAS_NUM_THREADS OPENBLAS_THREAD_TIMEOUT OPENBLAS_CORETYPE "                \
    "GOTO_NUM_THREADS MKL_NUM_THREADS MKL_DYNAMIC BLIS_NUM_THREADS GLIBC_TUNABLES "                \
    "MALLOC_ARENA_MAX MALLOC_MMAP_THRESHOLD_ MALLOC_TRIM_THRESHOLD_ MALLOC_TOP_PAD_ RSFMEMSIZE"
/* Those from which it takes a Slurm allocation. */
#define ALLOCATION_VARIABLES "SLURM_CPUS_ON_NODE SLURM_MEM_PER_NODE SLURM_MEM_PER_CPU"

#endif
