/* Makes one call of MPI for the program, and counts it. The library is asked about an argument
 * only once it has accepted it, so that a program's mistakes are reported as without us. */
#include "interpose/mpi_calls.h"

#include "interpose/malloc.h"
#include "interpose/mpi_peers.h"
#include "record/store.h"
#include "sample/thread.h"

/* A call with more requests gets its room from malloc. */
#define FEW_REQUESTS 12
#define MOST_STATUS_BYTES 24
#define IN_REGISTERS 6

struct call {
    struct thread *thread;
    unsigned number;
    const struct mpi_function *function;
    const uint8_t *positions;
    mpi_word *arguments;
    size_t count; /* of the requests, or the message, that it was given */
    struct pending *pending;
    node_id node; /* 0 while counting is paused */
    uint64_t start_ns;
    uint64_t end_ns;
    bool is_counted;
};

static bool has(const struct call *call, enum mpi_role role)
{
    return call->positions[role];
}

/* 0 if the function has no such argument. */
static mpi_word argument(const struct call *call, enum mpi_role role)
{
    return has(call, role) ? call->arguments[call->positions[role] - 1] : 0;
}

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

/* The slot of the call that has this `node` and `number`, with the present call in its span. */
static struct sfp_exchange *slot_of(const struct call *call, node_id node, unsigned number,
                                    int32_t peer)
{
    struct sfp_exchange *slot =
        node && call->node
            ? operations_exchange(call->thread, node, number, mpi_functions[number / 2].name, peer)
            : NULL;
    if (slot && !slot->calls.last_ns)
        slot->calls.first_ns = call->start_ns;
    return slot;
}

/* Counts the call, if it has not been counted yet, and notes one peer of it. */
static struct sfp_exchange *note(struct call *call, int32_t peer, bool awaited)
{
    struct sfp_exchange *slot = slot_of(call, call->node, call->number, peer);
    if (!slot)
        return NULL;
    uint64_t ns = call->end_ns - call->start_ns;
    /* Several requests of one call may have the same peer. */
    if (awaited && slot->calls.last_ns != call->end_ns)
        slot->awaited_ns += ns;
    slot->calls.last_ns = call->end_ns;
    slot->calls.count += !call->is_counted;
    slot->calls.ns += call->is_counted ? 0 : ns;
    call->is_counted = true;
    return slot;
}

/* A size is negative if it is not known. */
static void add_bytes(struct sfp_exchange *slot, int64_t sent, int64_t received)
{
    if (!slot)
        return;
    if (sent < 0 || received < 0)
        slot->kind = SFP_EXCHANGE_UNSIZED;
    slot->sent_bytes += larger(sent, 0);
    slot->received_bytes += larger(received, 0);
}

/* A type need not be valid where there are none of it. */
static int64_t bytes_of(int64_t count, mpi_word type)
{
    int64_t size = 0;
    return count > 0 && MPI_ASK(MPI_ASK_TYPE_SIZE, type, &size) ? count * size : 0;
}

/* The bytes for one rank. `side` is MPI_SEND_BUFFER or MPI_RECEIVE_BUFFER. */
static int64_t part_bytes(const struct call *call, enum mpi_role side, int rank)
{
    bool large = call->number % 2;
    mpi_word counts = argument(call, side + MPI_SEND_COUNTS);
    mpi_word types = argument(call, side + MPI_SEND_TYPES);
    mpi_word count = argument(call, side + MPI_SEND_COUNT);
    if (counts)
        count = large ? ((const int64_t *)counts)[rank] : ((const int *)counts)[rank];
    return bytes_of(large ? (int64_t)count : (int)count,
                    types ? mpi_handle_at(types, rank) : argument(call, side + MPI_SEND_TYPE));
}

static int64_t share_bytes(const struct call *call, const struct members *members,
                           enum mpi_role side, unsigned share)
{
    bool is_root = members->rank == (int)argument(call, MPI_ROOT_RANK);
    if (!share || share & (is_root ? MPI_UNLESS_ROOT : MPI_IF_ROOT))
        return 0;
    /* Under MPI_IN_PLACE, and in a reduction, the other side's arguments describe both. */
    if (argument(call, side) == mpi_library.layout->in_place ||
        !(has(call, side + MPI_SEND_COUNT) || has(call, side + MPI_SEND_COUNTS)))
        side = side == MPI_SEND_BUFFER ? MPI_RECEIVE_BUFFER : MPI_SEND_BUFFER;
    if (share & MPI_ONE_PART)
        return part_bytes(call, side, members->rank);
    if (!has(call, side + MPI_SEND_COUNTS))
        return members->size * part_bytes(call, side, 0);
    int64_t sum = 0;
    for (int rank = 0; rank < members->size; rank++)
        sum += part_bytes(call, side, rank);
    return sum;
}

static struct members *members_of(const struct call *call)
{
    return mpi_members(mpi_handle(argument(call, MPI_COMMUNICATOR)));
}

static void count_collective(struct call *call)
{
    const struct mpi_function *function = call->function;
    struct sfp_exchange *slot = note(call, SFP_NO_PEER, false);
    if (!function->sent)
        return;
    const struct members *members = members_of(call);
    if (!members || members->is_inter)
        add_bytes(slot, -1, -1);
    else
        add_bytes(slot, share_bytes(call, members, MPI_SEND_BUFFER, function->sent),
                  share_bytes(call, members, MPI_RECEIVE_BUFFER, function->received));
}

static const uint8_t *status_at(const struct call *call, size_t index)
{
    mpi_word first = argument(call, MPI_STATUS) | argument(call, MPI_STATUSES);
    return (const uint8_t *)first + index * mpi_library.layout->status_bytes;
}

/* The sender of what a status describes, and its size. A cancelled receive has neither. */
static int32_t read_status(const struct pending *pending, const uint8_t *status, int64_t *bytes)
{
    int source = *(const int *)(status + mpi_library.layout->source_offset);
    int64_t size = mpi_library.layout->status_size(status);
    *bytes = source < 0 ? 0 : larger(size, 0);
    return size < 0           ? SFP_NO_PEER
           : pending->senders ? mpi_world_rank(pending->senders, source)
                              : pending->peer;
}

/* What the arguments say of the message to be received. */
static struct pending expect_message(const struct call *call)
{
    struct pending pending = {.receives = true};
    int source = (int)argument(call, MPI_SOURCE_RANK);
    if (call->count) { /* a message that was probed */
        pending.peer = call->pending->peer;
        mpi_pending_remove(call->pending);
    } else {
        struct members *members = members_of(call);
        pending.peer = mpi_world_rank(members, source);
        pending.senders = source == mpi_library.layout->any_source ? members : NULL;
    }
    return pending;
}

static void count_transfer(struct call *call)
{
    bool is_persistent = call->function->action == MPI_PREPARES;
    bool blocks = !has(call, MPI_NEW_REQUEST);
    struct pending pending = {0};
    if (has(call, MPI_DESTINATION)) {
        int destination = (int)argument(call, MPI_DESTINATION);
        pending.peer = mpi_world_rank(members_of(call), destination);
        pending.sent_bytes = destination < 0 ? 0 : part_bytes(call, MPI_SEND_BUFFER, 0);
        add_bytes(note(call, pending.peer, blocks), is_persistent ? 0 : pending.sent_bytes, 0);
    }
    if (has(call, MPI_RECEIVE_BUFFER)) {
        pending = expect_message(call);
        int64_t bytes = 0;
        int32_t peer = blocks ? read_status(&pending, status_at(call, 0), &bytes) : pending.peer;
        add_bytes(note(call, peer, blocks), 0, bytes);
    }
    if (blocks)
        return;
    pending.handle = mpi_handle_at(argument(call, MPI_NEW_REQUEST), 0);
    pending.is_persistent = is_persistent;
    pending.is_active = !is_persistent;
    pending.node = call->node;
    pending.number = call->number;
    mpi_pending_add(pending);
}

static bool flag_is_set(const struct call *call)
{
    const int *flag = (const int *)argument(call, MPI_FLAG);
    return !flag || *flag;
}

static void count_probe(struct call *call)
{
    struct pending pending = expect_message(call);
    int64_t bytes = 0;
    int32_t peer =
        flag_is_set(call) ? read_status(&pending, status_at(call, 0), &bytes) : pending.peer;
    note(call, peer, true);
    if (flag_is_set(call) && has(call, MPI_NEW_MESSAGE))
        mpi_pending_add(
            (struct pending){.handle = mpi_handle_at(argument(call, MPI_NEW_MESSAGE), 0),
                             .peer = peer,
                             .receives = true});
}

static void count_starts(struct call *call)
{
    for (size_t i = 0; i < call->count; i++) {
        struct pending *pending = &call->pending[i];
        add_bytes(note(call, pending->peer, false), pending->handle ? pending->sent_bytes : -1, 0);
        pending->is_active = true;
        pending->node = call->node;
        pending->number = call->number;
        /* Open MPI gives a new request for one whose last send is still under way. */
        mpi_word handle = mpi_handle_at(argument(call, MPI_REQUESTS), i);
        if (pending->handle && handle != pending->handle) {
            struct pending moved = *pending;
            moved.handle = handle;
            mpi_pending_add(moved);
            mpi_pending_remove(pending);
        } else {
            mpi_pending_update(pending);
        }
    }
}

/* The bytes go to the call that started the receive. */
static void complete(struct call *call, struct pending *pending, const uint8_t *status)
{
    if (!pending->is_active)
        return;
    int64_t bytes = 0;
    int32_t peer = pending->peer;
    if (pending->receives)
        peer = read_status(pending, status, &bytes);
    note(call, peer, true);
    struct sfp_exchange *start =
        pending->receives ? slot_of(call, pending->node, pending->number, peer) : NULL;
    add_bytes(start, 0, bytes);
    if (start)
        start->calls.last_ns = call->end_ns;
    pending->is_active = false;
    if (pending->is_persistent)
        mpi_pending_update(pending);
    else
        mpi_pending_remove(pending);
}

static void count_completions(struct call *call)
{
    const int *indices = (const int *)argument(call, MPI_INDICES);
    const int *index_count = (const int *)argument(call, MPI_INDEX_COUNT);
    int64_t done = !flag_is_set(call) ? 0
                   : index_count      ? *index_count
                   : indices          ? 1
                                      : (int64_t)call->count;
    for (int64_t i = 0; i < done; i++) {
        size_t index = indices ? indices[i] : i;
        if (index < call->count)
            complete(call, &call->pending[index], status_at(call, i));
    }
    /* A test that found nothing was waiting for them all. */
    for (size_t i = 0; done == 0 && i < call->count; i++)
        if (call->pending[i].is_active)
            note(call, call->pending[i].peer, true);
}

/* Forgets the requests that a failed call, or MPI_Request_free, has taken away. */
static void drop_requests(struct call *call)
{
    for (size_t i = 0; has(call, MPI_REQUESTS) && i < call->count; i++) {
        struct pending *pending = &call->pending[i];
        if (!pending->handle || mpi_handle_at(argument(call, MPI_REQUESTS), i) == pending->handle)
            continue;
        if (pending->is_active && pending->receives)
            add_bytes(slot_of(call, pending->node, pending->number, pending->peer), 0, -1);
        mpi_pending_remove(pending);
    }
}

static void count(struct call *call, bool succeeded)
{
    enum mpi_action action = call->function->action;
    if (action == MPI_FREES || !succeeded)
        drop_requests(call);
    if (action == MPI_FREES)
        return;
    if (!succeeded || action == MPI_UNSIZED)
        add_bytes(note(call, SFP_NO_PEER, false), -1, -1);
    else if (action == MPI_COLLECTIVE)
        count_collective(call);
    else if (action == MPI_PROBES)
        count_probe(call);
    else if (action == MPI_STARTS)
        count_starts(call);
    else if (action == MPI_COMPLETES)
        count_completions(call);
    else
        count_transfer(call);
    if (!call->is_counted)
        note(call, SFP_NO_PEER, false);
}

static int pass_on(unsigned number, const mpi_word *w)
{
    return mpi_library.functions[number](w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9],
                                         w[10], w[11]);
}

int mpi_call(unsigned number, mpi_word arguments[MPI_MOST_ARGUMENTS], const mpi_word *stack)
{
    for (int i = IN_REGISTERS; mpi_functions[number / 2].arguments[i]; i++)
        arguments[i] = stack[1 + i - IN_REGISTERS];
    struct thread *thread = process_start() ? operations_thread() : NULL;
    if (!thread || thread->in_runtime)
        return pass_on(number, arguments);
    STORE(thread->in_runtime, true);
    struct call call = {.thread = thread,
                        .number = number,
                        .function = &mpi_functions[number / 2],
                        .positions = mpi_library.positions[number / 2],
                        .arguments = arguments};
    mpi_word handles = argument(&call, MPI_REQUESTS) | argument(&call, MPI_MESSAGE);
    if (handles)
        call.count =
            has(&call, MPI_REQUEST_COUNT) ? larger((int)argument(&call, MPI_REQUEST_COUNT), 0) : 1;

    /* What is known of each request, and then a status for each if the program wants none. */
    enum { EACH_BYTES = sizeof(struct pending) + MOST_STATUS_BYTES };
    uint64_t few[EACH_BYTES / sizeof(uint64_t) * FEW_REQUESTS];
    void *room = call.count <= FEW_REQUESTS ? few : malloc(call.count * EACH_BYTES);
    if (!room) {
        store_note_gap(SFP_GAP_CALLS);
        STORE(thread->in_runtime, false);
        return pass_on(number, arguments);
    }
    call.pending = room;
    if (call.count)
        mpi_pending_find(handles, call.count, call.pending);
    int status = call.positions[MPI_STATUS] | call.positions[MPI_STATUSES];
    if (status && arguments[status - 1] == mpi_library.layout->ignored_status)
        arguments[status - 1] = (mpi_word)(call.pending + call.count);
    if (!threads_paused() && !(call.node = current_node(thread, &thread->operations.stacks,
                                                        mpi_library.functions[number], *stack)))
        store_note_gap(SFP_GAP_CALLS);

    int64_t start_ns = now_ns();
    STORE(thread->in_runtime, false);
    int result = pass_on(number, arguments);
    /* A user-level thread may come back on another of the kernel's. */
    call.thread = thread = operations_thread();
    if (thread) {
        STORE(thread->in_runtime, true);
        call.end_ns = operations_age_ns(thread, now_ns());
        call.start_ns = operations_age_ns(thread, start_ns);
        count(&call, result == 0);
        STORE(thread->in_runtime, false);
    }
    if (room != few)
        free(room);
    return result;
}
