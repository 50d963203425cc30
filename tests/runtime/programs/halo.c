/* Ranks in a ring swap a word with both neighbours at each step, and rank 3 is always late. It
 * sleeps, so that its lateness does not depend on who gets a core. */
#include <mpi.h>
#include <string.h>
#include <unistd.h>

enum { STEPS = 30, LATE_RANK = 3 };

static int rank, size, out, in[2];

static int neighbour(int side)
{
    return (rank + (side ? 1 : size - 1)) % size;
}

static void swap_at_once(void)
{
    MPI_Request requests[4];
    for (int side = 0; side < 2; side++) {
        MPI_Irecv(&in[side], 1, MPI_INT, neighbour(side), 0, MPI_COMM_WORLD, &requests[side]);
        MPI_Isend(&out, 1, MPI_INT, neighbour(side), 0, MPI_COMM_WORLD, &requests[2 + side]);
    }
    MPI_Status statuses[4];
    MPI_Waitall(4, requests, statuses);
}

static void shift_each_way(void)
{
    for (int side = 0; side < 2; side++)
        MPI_Sendrecv(&out, 1, MPI_INT, neighbour(side), 0, &in[side], 1, MPI_INT, neighbour(!side),
                     0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int step = 0; step < STEPS; step++) {
        if (rank == LATE_RANK)
            usleep(60000);
        (strcmp(argv[1], "waitall") == 0 ? swap_at_once : shift_each_way)();
    }
    return MPI_Finalize();
}
