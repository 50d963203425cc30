#include "interpose/mpi_peers.h"

#include "format_operations.h"
#include "interpose/malloc.h"

#include <string.h>

#define KNOWN_RANK 2 /* added in `in_world`, where SFP_NO_PEER is then not 0 */

/* Members are kept as an attribute, which the library drops when it frees their communicator. */
static struct {
    struct lock lock;
    bool has_key;
    int key;
    mpi_word world; /* or 0 if the program has only sessions */
    struct members *of_world;
} communicators;

static struct {
    struct lock lock;
    struct index index;
    uint64_t serial;
} requests;

void mpi_forget_peers(void)
{
    memset(&communicators, 0, sizeof communicators);
    memset(&requests, 0, sizeof requests);
}

static void release(struct members *members)
{
    if (members && ADD(members->holders, -1) == 1) {
        (void)MPI_ASK(MPI_FREE_GROUP, (mpi_word)&members->group);
        free(members);
    }
}

static int copy_nothing(mpi_word communicator, int key, void *state, void *old, void *new,
                        int *flag)
{
    (void)communicator, (void)key, (void)state, (void)old, (void)new;
    *flag = false;
    return 0;
}

static int drop_members(mpi_word communicator, int key, void *members, void *state)
{
    (void)communicator, (void)key, (void)state;
    if (members == communicators.of_world)
        STORE(communicators.of_world, NULL);
    release(members);
    return 0;
}

static struct members *attached_members(mpi_word communicator)
{
    struct members *members = NULL;
    int found = false;
    bool asked = LOAD(communicators.has_key) &&
                 MPI_ASK(MPI_GET_ATTRIBUTE, communicator, communicators.key, &members, &found);
    return asked && found ? members : NULL;
}

static bool make_key(void)
{
    int has_world = false, fortran = mpi_library.layout->fortran_world;
    if (MPI_ASK(MPI_ASK_INITIALIZED, (mpi_word)&has_world) && has_world)
        communicators.world =
            mpi_library.from_fortran ? mpi_library.from_fortran(fortran) : (mpi_word)fortran;
    STORE(communicators.has_key,
          MPI_ASK(MPI_CREATE_KEY, (mpi_word)copy_nothing, drop_members, &communicators.key, NULL));
    return communicators.has_key;
}

static struct members *attach_members(mpi_word communicator)
{
    int is_inter = false, rank = 0, size = 0;
    mpi_word group = 0;
    if (!(communicators.has_key || make_key()) || !MPI_ASK(MPI_ASK_RANK, communicator, &rank) ||
        !MPI_ASK(MPI_ASK_IS_INTER, communicator, &is_inter) ||
        !MPI_ASK(is_inter ? MPI_ASK_REMOTE_GROUP : MPI_ASK_GROUP, communicator, &group))
        return NULL;
    (void)MPI_ASK(MPI_ASK_GROUP_SIZE, group, &size);
    struct members *members = malloc(sizeof *members + size * sizeof *members->in_world);
    if (!members) {
        (void)MPI_ASK(MPI_FREE_GROUP, (mpi_word)&group);
        return NULL;
    }
    *members = (struct members){1, rank, size, is_inter, group};
    for (int i = 0; i < size; i++)
        members->in_world[i] = communicator == communicators.world ? i + KNOWN_RANK : 0;
    if (!MPI_ASK(MPI_SET_ATTRIBUTE, communicator, communicators.key, members)) {
        release(members);
        return NULL;
    }
    if (communicator == communicators.world)
        STORE(communicators.of_world, members);
    return members;
}

struct members *mpi_members(mpi_word communicator)
{
    struct members *members = LOAD(communicators.of_world);
    if (members && communicator == communicators.world)
        return members;
    if ((members = attached_members(communicator)))
        return members;
    lock(&communicators.lock);
    if (!(members = attached_members(communicator)))
        members = attach_members(communicator);
    unlock(&communicators.lock);
    return members;
}

/* One rank at a time: translating a whole group can take the square of its size. */
int32_t mpi_world_rank(struct members *members, int rank)
{
    if (!members || rank < 0 || rank >= members->size)
        return SFP_NO_PEER;
    if (!LOAD(members->in_world[rank])) {
        mpi_word world = 0;
        int found = SFP_NO_PEER;
        if (communicators.world && MPI_ASK(MPI_ASK_GROUP, communicators.world, &world)) {
            (void)MPI_ASK(MPI_ASK_TRANSLATION, members->group, 1, &rank, world, &found);
            (void)MPI_ASK(MPI_FREE_GROUP, (mpi_word)&world);
        }
        STORE(members->in_world[rank], (found < 0 ? SFP_NO_PEER : found) + KNOWN_RANK);
    }
    return LOAD(members->in_world[rank]) - KNOWN_RANK;
}

void mpi_pending_add(struct pending pending)
{
    if (!pending.handle)
        return;
    lock(&requests.lock);
    struct pending *held = index_find(&requests.index, pending.handle);
    /* Both libraries give one handle to all the sends that are complete at once. */
    if (held && !pending.receives && !pending.is_persistent && held->peer != pending.peer)
        pending.peer = SFP_NO_PEER;
    if (!held && index_make_room(&requests.index) && (held = malloc(sizeof *held)))
        index_add(&requests.index, pending.handle, held);
    pending.serial = ++requests.serial;
    if (held && pending.senders)
        ADD(pending.senders->holders, 1);
    if (held)
        *held = pending;
    unlock(&requests.lock);
}

void mpi_pending_find(mpi_word handles, size_t count, struct pending *found)
{
    lock(&requests.lock);
    for (size_t i = 0; i < count; i++) {
        const struct pending *held = index_find(&requests.index, mpi_handle_at(handles, i));
        found[i] = held ? *held : (struct pending){.peer = SFP_NO_PEER};
    }
    unlock(&requests.lock);
}

static struct pending *still_held(const struct pending *copy)
{
    struct pending *held = index_find(&requests.index, copy->handle);
    return held && held->serial == copy->serial ? held : NULL;
}

void mpi_pending_update(const struct pending *pending)
{
    lock(&requests.lock);
    struct pending *held = still_held(pending);
    if (held)
        *held = *pending;
    unlock(&requests.lock);
}

void mpi_pending_remove(const struct pending *pending)
{
    lock(&requests.lock);
    struct pending *held = still_held(pending);
    if (held)
        index_remove(&requests.index, pending->handle);
    unlock(&requests.lock);
    free(held);
    release(pending->senders);
}
