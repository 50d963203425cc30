/* shot TENTHS [endless]: works for so many tenths of a second, and as many again for each rank
 * before its own. An endless one then leaves a file `worked.HOST`, and waits for a signal. */
#include "../support/burn.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

KEPT void work(void)
{
    BURN(0.1);
}

static void say_worked(void)
{
    char name[80] = "worked.";
    gethostname(name + 7, sizeof name - 8);
    fclose(fopen(name, "w"));
}

int main(int argc, char **argv)
{
    int rank = 0;
#ifdef WITH_MPI
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#endif
    for (long i = 0; i < strtol(argv[1], NULL, 10) * (1 + rank); i++)
        work();
    if (argc > 2) {
        say_worked();
        for (;;)
            pause();
    }
#ifdef WITH_MPI
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
#endif
    return 0;
}
