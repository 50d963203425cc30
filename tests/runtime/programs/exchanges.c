/* Three ranks that exchange messages of known sizes. test_mpi_calls.py has the expected figures. */
#include "cases.h"

#include <mpi.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

static int rank;
static int out[4096], in[4096];

/* Rank 2 is late. */
KEPT static void late_sender(void)
{
    if (rank == 1)
        MPI_Send(out, 10, MPI_INT, 0, rank, WORLD);
    MPI_Barrier(WORLD);
    if (rank == 2) {
        BURN(0.2);
        MPI_Send(out, 20, MPI_INT, 0, rank, WORLD);
    }
    for (int tag = 1; rank == 0 && tag <= 2; tag++)
        MPI_Recv(in, 100, MPI_INT, MPI_ANY_SOURCE, tag, WORLD, IGNORE); /* the late line */
    NOT_LAST();
}

/* To the right, with more requests in one call than the runtime has room for on its stack. */
KEPT static void ring(void)
{
    enum { MESSAGES = 20 };
    MPI_Request requests[2 * MESSAGES];
    for (int i = 0; i < MESSAGES; i++) {
        MPI_Irecv(in + 100L * i, 100, MPI_INT, (rank + 2) % 3, 0, WORLD, &requests[i]);
        MPI_Isend(out, rank + 1, MPI_INT, (rank + 1) % 3, 0, WORLD, &requests[MESSAGES + i]);
    }
    MPI_Status *volatile none = MPI_STATUSES_IGNORE;
    MPI_Waitall(2 * MESSAGES, requests, none);
}

/* World rank 2 is rank 0 here, and sends to world rank 0. A later communicator gets the same handle
 * and the other order. The first is freed before its request is complete. */
KEPT static void subcommunicators(void)
{
    for (int order = -1; order <= 1; order += 2) {
        MPI_Comm ends;
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Comm_split(WORLD, rank % 2, order * rank, &ends);
        if (rank == 1 - order)
            MPI_Ssend(out, 2 + order, MPI_INT, 1, 0, ends);
        if (rank == 1 + order)
            MPI_Irecv(in, 100, MPI_INT, MPI_ANY_SOURCE, 0, ends, &request);
        MPI_Comm_free(&ends);
        MPI_Wait(&request, IGNORE); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker): may be null */
    }
}

KEPT static void intercommunicator(void)
{
    MPI_Comm half, both;
    MPI_Comm_split(WORLD, rank > 0, rank, &half);
    MPI_Intercomm_create(half, 0, WORLD, rank == 0, 7, &both);
    if (rank == 0)
        MPI_Send(out, 5, MPI_INT, 1, 0, both);
    if (rank == 2)
        MPI_Recv(in, 5, MPI_INT, 0, 0, both, IGNORE);
    MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, both);
    MPI_Comm_free(&both);
    MPI_Comm_free(&half);
}

/* Columns of 6 integers, along a line of ranks that has ends. */
KEPT static void derived_types(void)
{
    MPI_Datatype column;
    MPI_Status status;
    MPI_Type_vector(3, 2, 50, MPI_INT, &column);
    MPI_Type_commit(&column);
    MPI_Sendrecv(out, 2, column, rank < 2 ? rank + 1 : MPI_PROC_NULL, 3, in, 100, MPI_INT,
                 rank > 0 ? rank - 1 : MPI_PROC_NULL, 3, WORLD, &status);
    CHECK(rank == 0 || (status.MPI_SOURCE == rank - 1 && status.MPI_TAG == 3));
    MPI_Sendrecv_replace(in, 1, column, (rank + 1) % 3, 5, MPI_ANY_SOURCE, 5, WORLD, IGNORE);
    MPI_Type_free(&column);
}

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows only MPI_Wait and MPI_Waitall */
KEPT static void persistent(void)
{
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Send_init(out, 3, MPI_INT, (rank + 1) % 3, 4, WORLD, &requests[0]);
    MPI_Recv_init(in, 100, MPI_INT, MPI_ANY_SOURCE, 4, WORLD, &requests[1]);
    TIMES(5)
    {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, statuses);
    }
    MPI_Waitall(2, requests, statuses);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

/* Rank 0 gets 8 bytes from rank 1 and 16 from rank 2, by each way of completing a request. */
KEPT static void completions(void)
{
    for (int way = 0; way < 6; way++) {
        if (rank > 0) {
            MPI_Send(out, 2 * rank, MPI_INT, 0, 10 + way, WORLD);
            continue;
        }
        MPI_Request requests[3] = {MPI_REQUEST_NULL};
        MPI_Status statuses[3];
        for (int i = 1; i < 3; i++)
            MPI_Irecv(in + 100L * i, 100, MPI_INT, i, 10 + way, WORLD, &requests[i]);
        for (int flag, which[3]; requests[1] != requests[0] || requests[2] != requests[0];)
            if (way == 0)
                MPI_Waitany(3, requests, which, IGNORE);
            else if (way == 1)
                MPI_Testany(3, requests, which, &flag, IGNORE);
            else if (way == 2)
                MPI_Waitsome(3, requests, &flag, which, statuses);
            else if (way == 3)
                MPI_Testsome(3, requests, &flag, which, statuses);
            else if (way == 4)
                MPI_Testall(3, requests, &flag, statuses);
            else
                MPI_Test(&requests[1 + (requests[1] == requests[0])], &flag, IGNORE);
    }
}

KEPT static void cancelled(void)
{
    MPI_Request request;
    MPI_Irecv(in, 100, MPI_INT, (rank + 1) % 3, 99, WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, IGNORE);
}

KEPT static void probes(void)
{
    MPI_Message message;
    MPI_Request request;
    for (int count = 7; rank == 1 && count < 9; count++)
        MPI_Send(out, count, MPI_INT, 2, 20, WORLD);
    if (rank != 2)
        return;
    MPI_Probe(MPI_ANY_SOURCE, 20, WORLD, IGNORE);
    MPI_Mprobe(MPI_ANY_SOURCE, 20, WORLD, &message, IGNORE);
    MPI_Mrecv(in, 100, MPI_INT, &message, IGNORE);
    for (int found = 0; !found;)
        MPI_Iprobe(1, 20, WORLD, &found, IGNORE);
    for (int found = 0; !found;)
        MPI_Improbe(MPI_ANY_SOURCE, 20, WORLD, &found, &message, IGNORE);
    MPI_Imrecv(in, 100, MPI_INT, &message, &request);
    MPI_Wait(&request, IGNORE);
}

/* Its tenth argument is passed on the stack. */
KEPT static void neighbours(void)
{
    MPI_Comm circle;
    MPI_Request request;
    int size = 3, periodic = 1, counts[] = {1, 1}, starts[] = {0, 1}, own[] = {rank, rank};
    MPI_Cart_create(WORLD, 1, &size, &periodic, 0, &circle);
    MPI_Ineighbor_alltoallv(own, counts, starts, MPI_INT, in, counts, starts, MPI_INT, circle,
                            &request);
    MPI_Wait(&request, IGNORE);
    CHECK(in[0] == (rank + 2) % 3 && in[1] == (rank + 1) % 3);
    MPI_Comm_free(&circle);
}

/* Arguments that the standard says to ignore are not valid. */
KEPT static void collectives(void)
{
    int counts[] = {1, 2, 3}, starts[] = {0, 100, 200}, own[] = {rank + 1, rank + 1, rank + 1};
    MPI_Datatype at_root = rank == 1 ? MPI_INT : MPI_DATATYPE_NULL;
    MPI_Datatype types[] = {MPI_CHAR, MPI_SHORT, MPI_DOUBLE};
    MPI_Datatype own_types[] = {types[rank], types[rank], types[rank]};
    void *in_place = MPI_IN_PLACE; /* NOLINT(performance-no-int-to-ptr) */
    MPI_Request request;
    MPI_Bcast(in, 10, MPI_INT, 1, WORLD);
    MPI_Reduce(out, in, 10, MPI_INT, MPI_SUM, 1, WORLD);
    MPI_Allreduce(in_place, in, 10, MPI_INT, MPI_SUM, WORLD);
    MPI_Scan(out, in, 10, MPI_INT, MPI_SUM, WORLD);
    MPI_Exscan(out, in, 10, MPI_INT, MPI_SUM, WORLD);
    MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, WORLD);
    MPI_Reduce_scatter_block(out, in, 10, MPI_INT, MPI_SUM, WORLD);
    MPI_Gather(rank == 1 ? in_place : out, rank == 1 ? 77 : 10, MPI_INT, in, 10, at_root, 1, WORLD);
    MPI_Gatherv(out, rank + 1, MPI_INT, in, rank == 1 ? counts : NULL, starts, at_root, 1, WORLD);
    MPI_Scatter(out, 10, at_root, rank == 1 ? in_place : in, rank == 1 ? 77 : 10, MPI_INT, 1,
                WORLD);
    MPI_Scatterv(out, rank == 1 ? counts : NULL, starts, at_root, in, rank + 1, MPI_INT, 1, WORLD);
    MPI_Allgather(out, 10, MPI_INT, in, 10, MPI_INT, WORLD);
    MPI_Allgatherv(in_place, 0, MPI_DATATYPE_NULL, in, counts, starts, MPI_INT, WORLD);
    MPI_Alltoall(out, 10, MPI_INT, in, 10, MPI_INT, WORLD);
    MPI_Alltoallv(out, counts, starts, MPI_INT, in, own, starts, MPI_INT, WORLD);
    MPI_Alltoallw(out, counts, starts, types, in, own, starts, own_types, WORLD);
    MPI_Ialltoallv(out, counts, starts, MPI_INT, in, own, starts, MPI_INT, WORLD, &request);
    MPI_Wait(&request, IGNORE);
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

KEPT static void large_counts(void)
{
#if MPI_VERSION >= 4
    MPI_Count counts[] = {1, 2, 3};
    MPI_Aint starts[] = {0, 100, 200};
    MPI_Allgatherv_c(out, rank + 1, MPI_INT, in, counts, starts, MPI_INT, WORLD);
#endif
    NOT_LAST();
}

static int errors;

static void count_error(MPI_Comm *communicator, int *code, ...)
{
    (void)communicator, (void)code;
    errors++;
}

KEPT static void mistakes(void)
{
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    CHECK(MPI_Send(out, 1, MPI_DATATYPE_NULL, 0, 0, WORLD) != MPI_SUCCESS);
    CHECK(MPI_Barrier(MPI_COMM_NULL) != MPI_SUCCESS);
    CHECK(errors == 2);
}

KEPT static void ends_in_a_jump(void)
{
    MPI_Barrier(WORLD);
}

KEPT static void below_an_array(size_t size)
{
    volatile char room[size];
    room[0] = 0;
    MPI_Barrier(MPI_COMM_SELF);
    (void)room[0];
}

/* More than the runtime remembers. */
static void many_stacks(void)
{
    for (size_t i = 0; i < 12000; i++)
        below_an_array(1 + 16 * (i % 6000));
}

static void *talk_to_self(void *tag)
{
    MPI_Request request;
    int word = 0;
    TIMES(500)
    {
        MPI_Irecv(&word, 1, MPI_INT, MPI_ANY_SOURCE, *(int *)tag, MPI_COMM_SELF, &request);
        MPI_Send(out, 1, MPI_INT, 0, *(int *)tag, MPI_COMM_SELF);
        MPI_Wait(&request, IGNORE);
    }
    return NULL;
}

static void threads(void)
{
    pthread_t others[3];
    int tags[] = {0, 1, 2};
    for (int i = 0; i < 3; i++)
        CHECK(pthread_create(&others[i], NULL, talk_to_self, &tags[i]) == 0);
    for (int i = 0; i < 3; i++)
        pthread_join(others[i], NULL);
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(WORLD, &rank);
    void (*const steps[])(void) = {late_sender,   ring,       subcommunicators, intercommunicator,
                                   derived_types, persistent, completions,      cancelled,
                                   probes,        neighbours, collectives,      large_counts,
                                   many_stacks,   threads};
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
        steps[i]();
    ends_in_a_jump();
    mistakes();
    return MPI_Finalize();
}
