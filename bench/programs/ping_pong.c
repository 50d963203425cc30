/* usage: ping_pong WAY TRIPS
 * Prints the nanoseconds of CPU time that rank 0 takes for each MPI call, as it bounces 8 bytes off
 * the last rank. That may be itself. WAY is "blocking", or "requests" for MPI_Irecv, MPI_Isend and
 * MPI_Waitall. The figure is that of the fastest of many batches, which nothing interrupted. */
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { BATCH = 500 };

static double cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

static void bounce(int rank, int peer, bool blocking)
{
    double out = 0, in;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    if (blocking && rank == peer) {
        MPI_Bsend(&out, 1, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD);
        MPI_Recv(&in, 1, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, statuses);
    } else if (blocking) {
        for (int turn = 0; turn < 2; turn++)
            if (turn == (rank > 0))
                MPI_Send(&out, 1, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD);
            else
                MPI_Recv(&in, 1, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, statuses);
    } else {
        MPI_Irecv(&in, 1, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, &requests[0]);
        MPI_Isend(&out, 1, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, &requests[1]);
        MPI_Waitall(2, requests, statuses);
    }
}

int main(int argc, char **argv)
{
    static char buffer[1 << 16];
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Buffer_attach(buffer, sizeof buffer);
    bool blocking = strcmp(argv[1], "blocking") == 0;
    double least = 1e18;
    for (long left = strtol(argv[2], NULL, 10); left > 0; left -= BATCH) {
        double start = cpu_ns();
        for (int i = 0; i < BATCH; i++)
            bounce(rank, size - 1 - rank, blocking);
        double taken = cpu_ns() - start;
        least = taken < least ? taken : least;
    }
    if (rank == 0)
        printf("%f\n", least / BATCH / (blocking ? 2 : 3));
    return MPI_Finalize();
}
