/* Counts the calls of MPI functions, with no header or library of MPI's.
 *
 * The runtime exports no name of MPI's, since programs test for those. It changes the entries
 * through which other files call the MPI library, so that they lead to a thunk of mpi_thunks.S.
 * That is below any Fortran binding or PMPI tool, so each call passes once. */
#ifndef SFPROF_MPI_CALLS_H
#define SFPROF_MPI_CALLS_H

/* A function's number is twice its row in `mpi_functions`, plus 1 for its large-count form. */
#define MPI_NUMBERS 176
#define MPI_THUNK_BYTES 16
#define MPI_MOST_ARGUMENTS 12

#ifndef __ASSEMBLER__

#include "base/sys.h"

/* MPI passes only integers and pointers. A handle is either, and the top half of an int is junk. */
typedef uintptr_t mpi_word;

/* What a function of mpi_functions.c has as an argument. */
enum mpi_role {
    MPI_SEND_BUFFER,
    MPI_SEND_COUNT,
    MPI_SEND_COUNTS,
    MPI_SEND_TYPE,
    MPI_SEND_TYPES,
    MPI_RECEIVE_BUFFER, /* these five are in the order of the five above */
    MPI_RECEIVE_COUNT,
    MPI_RECEIVE_COUNTS,
    MPI_RECEIVE_TYPE,
    MPI_RECEIVE_TYPES,
    MPI_DESTINATION,
    MPI_SOURCE_RANK,
    MPI_ROOT_RANK,
    MPI_COMMUNICATOR,
    MPI_NEW_REQUEST,
    MPI_NEW_MESSAGE,
    MPI_MESSAGE,
    MPI_REQUESTS,
    MPI_REQUEST_COUNT,
    MPI_FLAG,
    MPI_INDICES,
    MPI_INDEX_COUNT,
    MPI_STATUS,
    MPI_STATUSES,
    MPI_ROLES
};

enum mpi_action {
    MPI_TRANSFERS, /* a message, or one each way */
    MPI_PREPARES,  /* a persistent request for one */
    MPI_PROBES,
    MPI_STARTS,
    MPI_COMPLETES,
    MPI_FREES, /* a request; this call is not counted */
    MPI_COLLECTIVE,
    MPI_UNSIZED, /* only counted and timed */
};

/* How much a rank gives to a collective call, or gets from it: one of the first two, with any of
 * the rest. */
enum mpi_share {
    MPI_ONE_PART = 1,
    MPI_PART_FOR_EACH = 2, /* rank */
    MPI_IF_ROOT = 4,
    MPI_UNLESS_ROOT = 8, /* with no root, unless rank 0 */
};

struct mpi_function {
    char name[28];
    char arguments[MPI_MOST_ARGUMENTS + 1]; /* a letter for each */
    uint8_t action;
    uint8_t sent;
    uint8_t received;
};

/* mpi_functions.c. It ends with a row that has no name. */
extern const struct mpi_function mpi_functions[];
/* Where each role is among a row's arguments, from 1; or 0. */
void mpi_find_roles(const struct mpi_function *function, uint8_t positions[MPI_ROLES]);

/* How one family of libraries lays out what the standard leaves open. */
struct mpi_layout {
    size_t handle_bytes;
    size_t status_bytes;
    size_t source_offset; /* in a status */
    mpi_word ignored_status;
    mpi_word in_place;
    int any_source;
    int fortran_world;
    /* The size of the message, or -1 if it was cancelled. */
    int64_t (*status_size)(const void *status);
};

/* The functions that we call for our own sake. */
enum mpi_query {
    MPI_ASK_TYPE_SIZE,
    MPI_ASK_INITIALIZED,
    MPI_ASK_RANK,
    MPI_ASK_IS_INTER,
    MPI_ASK_GROUP,
    MPI_ASK_REMOTE_GROUP,
    MPI_ASK_GROUP_SIZE,
    MPI_ASK_TRANSLATION,
    MPI_FREE_GROUP,
    MPI_CREATE_KEY,
    MPI_GET_ATTRIBUTE,
    MPI_SET_ATTRIBUTE,
    MPI_QUERIES
};

typedef int mpi_callee(mpi_word, ...);

/* The library in use. mpi_attach.c fills it before any call is redirected. */
extern struct mpi_library {
    const struct mpi_layout *layout;
    mpi_word (*from_fortran)(int); /* gives a communicator's handle; NULL if they are the same */
    mpi_callee *queries[MPI_QUERIES];
    mpi_callee *functions[MPI_NUMBERS];
    uint8_t positions[MPI_NUMBERS / 2][MPI_ROLES];
} mpi_library;

#define MPI_ASK(query, ...) (mpi_library.queries[query](__VA_ARGS__) == 0)

static inline mpi_word mpi_handle(mpi_word word)
{
    return mpi_library.layout->handle_bytes == sizeof(int) ? (uint32_t)word : word;
}

static inline mpi_word mpi_handle_at(mpi_word array, size_t index)
{
    if (!array)
        return 0;
    return mpi_library.layout->handle_bytes == sizeof(int) ? ((const uint32_t *)array)[index]
                                                           : ((const mpi_word *)array)[index];
}

/* mpi_attach.c: redirects the calls of the file that holds `code`, which the loader has just
 * relocated. Those that came with the program need no such call. */
void mpi_attach_file(const void *code);

/* mpi_thunks.S: one for each number. They lead to mpi_call(). */
extern const char mpi_thunks[MPI_NUMBERS][MPI_THUNK_BYTES];
/* mpi_calls.c. `arguments` has the first six. `stack` has the return address, and then the rest. */
int mpi_call(unsigned number, mpi_word arguments[MPI_MOST_ARGUMENTS], const mpi_word *stack);

#endif
#endif
