/* One rank that calls MPI in two phases, and once while counting is paused. */
#include "cases.h"

#include <mpi.h>

void moncontrol(int on);

KEPT static void early(void)
{
    MPI_Barrier(MPI_COMM_SELF);
    NOT_LAST();
}

KEPT static void always(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    NOT_LAST();
}

static void *in_thread(void *unused)
{
    MPI_Barrier(MPI_COMM_WORLD);
    return unused;
}

int main(int argc, char **argv)
{
    int provided;
    pthread_t other;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    early();
    for (volatile int turn = 0; turn < 2; turn++) {
        always();
        usleep(turn ? 0 : 200000);
    }
    moncontrol(0);
    always();
    moncontrol(1);
    CHECK(pthread_create(&other, NULL, in_thread, NULL) == 0 && pthread_join(other, NULL) == 0);
    return MPI_Finalize();
}
