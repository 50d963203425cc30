/* Rank r works for 0.1 (1 + 2r) seconds, and then all meet. */
#include "cases.h"

#include <mpi.h>

KEPT void work(void)
{
    BURN(0.1);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    TIMES(1 + 2 * rank)
    work();
    MPI_Barrier(MPI_COMM_WORLD);
    if (argc > 1 && rank == 0)
        MPI_Abort(MPI_COMM_WORLD, 7);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
