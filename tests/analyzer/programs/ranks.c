/* usage: ranks SECONDS...: each rank works for its own time, and then all meet. */
#include "../../support/burn.h"

#include <mpi.h>
#include <stdlib.h>

KEPT void migrate(double seconds)
{
    BURN(seconds);
}

int main(int argc, char **argv)
{
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    migrate(strtod(argv[1 + rank], NULL));
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
