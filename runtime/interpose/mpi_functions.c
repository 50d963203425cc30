/* The MPI functions that are counted. */
#include "interpose/mpi_calls.h"

/* The letters of the roles, in their order. Any other argument is a dot. */
static const char letters[MPI_ROLES + 1] =
    "bcvtw" /* sent: buffer, count or counts, type or types */
    "BCVTW" /* received */
    "dsrm"  /* destination, source, root, communicator */
    "qgG"   /* a new request, a new message, a message */
    "Qn"    /* requests, and how many */
    "fiI"   /* a flag, indices, and how many */
    "xX";   /* a status, statuses */

void mpi_find_roles(const struct mpi_function *function, uint8_t positions[MPI_ROLES])
{
    for (int role = 0; role < MPI_ROLES; role++)
        for (int i = 0; function->arguments[i]; i++)
            if (function->arguments[i] == letters[role])
                positions[role] = i + 1;
}

#define ROW(name, arguments, action)                                                               \
    {                                                                                              \
        "MPI_" name, arguments, action, 0, 0                                                       \
    }
#define SEND(name, nonblocking)                                                                    \
    ROW(name, "bctd.m", MPI_TRANSFERS), ROW(nonblocking, "bctd.mq", MPI_TRANSFERS),                \
        ROW(name "_init", "bctd.mq", MPI_PREPARES)
#define BOTH(name, nonblocking, arguments, ...)                                                    \
    {"MPI_" name, arguments, __VA_ARGS__},                                                         \
    {                                                                                              \
        "MPI_" nonblocking, arguments "q", __VA_ARGS__                                             \
    }
#define COLLECTIVE(name, nonblocking, arguments, sent, received)                                   \
    BOTH(name, nonblocking, arguments, MPI_COLLECTIVE, sent, received)
#define NEIGHBOURS(name, arguments)                                                                \
    BOTH("Neighbor_" name, "Ineighbor_" name, arguments, MPI_UNSIZED, 0, 0)
#define ONE MPI_ONE_PART
#define EACH MPI_PART_FOR_EACH

const struct mpi_function mpi_functions[MPI_NUMBERS / 2] = {
    SEND("Send", "Isend"),
    SEND("Bsend", "Ibsend"),
    SEND("Rsend", "Irsend"),
    SEND("Ssend", "Issend"),
    ROW("Recv", "BCTs.mx", MPI_TRANSFERS),
    ROW("Irecv", "BCTs.mq", MPI_TRANSFERS),
    ROW("Recv_init", "BCTs.mq", MPI_PREPARES),
    ROW("Mrecv", "BCTGx", MPI_TRANSFERS),
    ROW("Imrecv", "BCTGq", MPI_TRANSFERS),
    ROW("Sendrecv", "bctd.BCTs.mx", MPI_TRANSFERS),
    ROW("Sendrecv_replace", "Bctd.s.mx", MPI_TRANSFERS),
    ROW("Probe", "s.mx", MPI_PROBES),
    ROW("Iprobe", "s.mfx", MPI_PROBES),
    ROW("Mprobe", "s.mgx", MPI_PROBES),
    ROW("Improbe", "s.mfgx", MPI_PROBES),

    ROW("Start", "Q", MPI_STARTS),
    ROW("Startall", "nQ", MPI_STARTS),
    ROW("Wait", "Qx", MPI_COMPLETES),
    ROW("Test", "Qfx", MPI_COMPLETES),
    ROW("Waitall", "nQX", MPI_COMPLETES),
    ROW("Testall", "nQfX", MPI_COMPLETES),
    ROW("Waitany", "nQix", MPI_COMPLETES),
    ROW("Testany", "nQifx", MPI_COMPLETES),
    ROW("Waitsome", "nQIiX", MPI_COMPLETES),
    ROW("Testsome", "nQIiX", MPI_COMPLETES),
    ROW("Request_free", "Q", MPI_FREES),

    COLLECTIVE("Barrier", "Ibarrier", "m", 0, 0),
    COLLECTIVE("Bcast", "Ibcast", ".ctrm", ONE | MPI_IF_ROOT, ONE | MPI_UNLESS_ROOT),
    COLLECTIVE("Reduce", "Ireduce", "..ct.rm", ONE, ONE | MPI_IF_ROOT),
    COLLECTIVE("Allreduce", "Iallreduce", "..ct.m", ONE, ONE),
    COLLECTIVE("Scan", "Iscan", "..ct.m", ONE, ONE),
    COLLECTIVE("Exscan", "Iexscan", "..ct.m", ONE, ONE | MPI_UNLESS_ROOT),
    COLLECTIVE("Reduce_scatter", "Ireduce_scatter", "..vt.m", EACH, ONE),
    COLLECTIVE("Reduce_scatter_block", "Ireduce_scatter_block", "..ct.m", EACH, ONE),
    COLLECTIVE("Gather", "Igather", "bct.CTrm", ONE, EACH | MPI_IF_ROOT),
    COLLECTIVE("Gatherv", "Igatherv", "bct.V.Trm", ONE, EACH | MPI_IF_ROOT),
    COLLECTIVE("Scatter", "Iscatter", ".ctBCTrm", EACH | MPI_IF_ROOT, ONE),
    COLLECTIVE("Scatterv", "Iscatterv", ".v.tBCTrm", EACH | MPI_IF_ROOT, ONE),
    COLLECTIVE("Allgather", "Iallgather", "bct.CTm", ONE, EACH),
    COLLECTIVE("Allgatherv", "Iallgatherv", "bct.V.Tm", ONE, EACH),
    COLLECTIVE("Alltoall", "Ialltoall", "bct.CTm", EACH, EACH),
    COLLECTIVE("Alltoallv", "Ialltoallv", "bv.t.V.Tm", EACH, EACH),
    COLLECTIVE("Alltoallw", "Ialltoallw", "bv.w.V.Wm", EACH, EACH),

    NEIGHBOURS("allgather", "......m"),
    NEIGHBOURS("allgatherv", ".......m"),
    NEIGHBOURS("alltoall", "......m"),
    NEIGHBOURS("alltoallv", "........m"),
    NEIGHBOURS("alltoallw", "........m"),
    ROW("Win_fence", "..", MPI_UNSIZED),
    ROW("", "", 0),
};
