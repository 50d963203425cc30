/* Two MPI ranks of two OpenMP threads, of which rank 1 and thread 1 work longest. */
#include "../support/burn.h"

#include <mpi.h>
#include <omp.h>

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#pragma omp parallel num_threads(2)
    BURN(0.05 * (1 + 2 * rank) * (1 + 2 * omp_get_thread_num()));
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
