/* Calls of MPI: by line, by peer and by rank. */
#include "assemble/operations.h"
#include "base/clock.h"

#include <math.h>
#include <string.h>

static void add_traffic(struct traffic *traffic, const struct exchange *exchange)
{
    traffic->sent_bytes += exchange->sent_bytes;
    traffic->received_bytes += exchange->received_bytes;
}

static uint32_t find_call(struct assembly *assembly, const char *name, uint32_t frame)
{
    struct profile *profile = assembly->profile;
    struct operation_sum operation = operation_at(profile, name, frame);
    uint32_t *slot = map_slot(&assembly->exchanges.calls, (uintptr_t)name,
                              pair(operation.function, operation.line));
    if (*slot == NONE) {
        *slot = profile->mpi_calls.count;
        *VEC_PUSH(profile->mpi_calls) = (struct mpi_call){
            .operation = operation, .sized = true, .least.rank = -1, .most.rank = -1};
    }
    return *slot;
}

static void add_peer(struct assembly *assembly, uint32_t index, const struct exchange *exchange)
{
    struct mpi_call *call = &assembly->profile->mpi_calls.items[index];
    uint32_t *slot = map_slot(&assembly->exchanges.peers, index, (uint32_t)exchange->peer);
    if (*slot == NONE) {
        *slot = call->peers.count;
        VEC_PUSH(call->peers)->rank = exchange->peer;
    }
    call->peers.items[*slot].seconds += seconds(exchange->awaited_ns);
    add_traffic(&call->peers.items[*slot].traffic, exchange);
}

static void add_to_rank(struct account *account, uint32_t call, const struct exchange *exchange)
{
    struct exchange_sums *sums = &account->assembly->exchanges;
    struct rank *rank = account->rank;
    add_traffic(&rank->traffic, exchange);
    rank->calls_partial |= exchange->series.divided || lacks_calls(account->image);
    double time = seconds(exchange->series.sum.ns);
    tally_add(&sums->by_call_and_rank, call, (uint32_t)rank->rank, time);
    tally_add(&sums->by_rank, IN_ANY_CALL, (uint32_t)rank->rank, time);
    if (exchange->awaited_ns > 0)
        tally_add(&sums->by_rank, AWAITING_PEERS, (uint32_t)rank->rank, time);
    if (exchange->peer >= 0 && exchange->awaited_ns > 0)
        tally_add(&sums->by_rank_and_peer, VEC_INDEX(account->assembly->profile->ranks, rank),
                  (uint32_t)exchange->peer, seconds(exchange->awaited_ns));
}

void add_exchanges(struct account *account)
{
    struct assembly *assembly = account->assembly;
    const struct operations *operations = &account->image->operations;
    if (operations->unknown_mpi && (account->rank || account->process->mpi_seconds > 0))
        profile_warn(assembly->profile,
                     "calls of MPI were not counted in %s: sfprof knows only Open MPI, and MPICH "
                     "with its relatives",
                     operations->unknown_mpi);
    if (account->rank)
        account->rank->calls_counted |= operations->counts_mpi;
    VEC_EACH (exchange, operations->exchanges) {
        uint32_t node = exchange->series.node;
        const struct stack *stack = node == NONE ? NULL : stack_at(account, node);
        uint32_t index = find_call(assembly, exchange->series.name, stack ? stack->user : NONE);
        struct mpi_call *call = &assembly->profile->mpi_calls.items[index];
        operation_add(&call->operation, account->image, &exchange->series);
        call->sized &= exchange->sized;
        add_traffic(&call->traffic, exchange);
        if (exchange->peer >= 0)
            add_peer(assembly, index, exchange);
        if (account->rank)
            add_to_rank(account, index, exchange);
    }
}

static int by_awaiting(const void *left, const void *right)
{
    const struct peer *one = left;
    const struct peer *other = right;
    int order = compare_seconds(other->seconds, one->seconds);
    order = order ? order
                  : COMPARE(other->traffic.sent_bytes + other->traffic.received_bytes,
                            one->traffic.sent_bytes + one->traffic.received_bytes);
    return order ? order : COMPARE(one->rank, other->rank);
}

/* Whether most of the first peer's time may be shared with others. The calls took `time`. */
static bool are_together(const peer_list *peers, double time)
{
    VEC_EACH (peer, *peers)
        time -= peer->seconds;
    return peers->count > 1 && -time > peers->items->seconds / 2;
}

/* A rank that keeps others waiting has that much less time in MPI than they have. Gives NULL if no
 * peer stands out by half of `wait`, or if one has no time to compare. */
static struct peer *find_latecomer(const peer_list *peers, double wait, const struct tally *by_rank)
{
    struct peer *late = NULL;
    double least = INFINITY, sum = 0, count = 0;
    VEC_EACH (peer, *peers) {
        /* One at a corner of the grid has fewer neighbours to wait for it. */
        if (peer->seconds < peers->items->seconds / 8)
            break;
        double time = tally_get(by_rank, IN_ANY_CALL, (uint32_t)peer->rank);
        if (!(time > 0))
            return NULL;
        late = time < least ? peer : late;
        least = fmin(least, time);
        sum += time;
        count++;
    }
    return count == 1 || (sum - least) / (count - 1) - least > wait / 2 ? late : NULL;
}

/* Sorts the peers, and finds the one that the calls mostly waited for. */
static void judge_peers(struct mpi_call *call, const struct tally *by_rank)
{
    peer_list *peers = &call->peers;
    double time = call->operation.seconds;
    VEC_SORT(*peers, by_awaiting);
    call->together = are_together(peers, time);
    struct peer *late =
        call->together ? find_latecomer(peers, time / fmax(call->ranks, 1), by_rank) : peers->items;
    call->late = (struct rank_time){.rank = -1};
    if (late && late->seconds > 0) {
        call->late = (struct rank_time){late->rank, late->seconds};
        struct peer first = *late;
        memmove(peers->items + 1, peers->items, VEC_INDEX(*peers, late) * sizeof first);
        peers->items[0] = first;
    }
}

/* All that a rank waited for is judged as one call. */
static void judge_ranks(struct profile *profile, const struct exchange_sums *sums)
{
    AUTO_FREE struct mpi_call *calls = allocate(profile->ranks.count, sizeof *calls);
    VEC_EACH (sum, sums->by_rank_and_peer.sums)
        *VEC_PUSH(calls[sum->group].peers) =
            (struct peer){.rank = (int32_t)sum->item, .seconds = sum->seconds};
    VEC_EACH (rank, profile->ranks) {
        struct mpi_call *call = &calls[VEC_INDEX(profile->ranks, rank)];
        call->operation.seconds = tally_get(&sums->by_rank, AWAITING_PEERS, (uint32_t)rank->rank);
        judge_peers(call, &sums->by_rank);
        if (!rank->calls_partial)
            rank->awaited = call->late;
        VEC_FREE(call->peers);
    }
}

void sum_exchanges(struct assembly *assembly)
{
    struct profile *profile = assembly->profile;
    struct exchange_sums *sums = &assembly->exchanges;
    VEC_EACH (sum, sums->by_call_and_rank.sums) {
        struct mpi_call *call = &profile->mpi_calls.items[sum->group];
        struct rank_time time = {(int32_t)sum->item, sum->seconds};
        if (call->ranks == 0 || time.seconds < call->least.seconds)
            call->least = time;
        if (call->ranks == 0 || time.seconds > call->most.seconds)
            call->most = time;
        call->ranks++;
    }
    VEC_EACH (rank, profile->ranks)
        if (rank->calls_partial) /* which makes its time too short to compare */
            tally_add(&sums->by_rank, IN_ANY_CALL, (uint32_t)rank->rank, NAN);
    VEC_EACH (call, profile->mpi_calls)
        judge_peers(call, &sums->by_rank);
    judge_ranks(profile, sums);
    map_deinit(&sums->calls);
    map_deinit(&sums->peers);
    tally_deinit(&sums->by_call_and_rank);
    tally_deinit(&sums->by_rank_and_peer);
    tally_deinit(&sums->by_rank);
}
