/* The JSON report's ranks, calls of MPI and devices. */
#include "report/export/json.h"

/* Of one call. `peer_count` says how many it had. */
enum { MOST_PEERS = 16 };

static void emit_traffic(struct json_writer *json, bool known, struct traffic traffic)
{
    EMIT_IF(json, "sent_bytes", known, traffic.sent_bytes);
    EMIT_IF(json, "received_bytes", known, traffic.received_bytes);
}

static void emit_rank_time(struct json_writer *json, const char *key, bool known,
                           struct rank_time time)
{
    if (!known || time.rank < 0) {
        emit_null(json, key);
        return;
    }
    emit_open(json, key, '{');
    EMIT_FIELD(json, &time, rank);
    EMIT_FIELD(json, &time, seconds);
    emit_close(json, '}');
}

static void emit_rank(struct json_writer *json, const struct rank *rank)
{
    EMIT_FIELD(json, rank, rank);
    EMIT_FIELD(json, rank, host);
    EMIT_FIELD(json, rank, wall_seconds);
    EMIT_FIELD(json, rank, cpu_seconds);
    EMIT_FIELD(json, rank, wait_seconds);
    EMIT_FIELD(json, rank, mpi_seconds);
    EMIT_FIELD(json, rank, mpi_wait_seconds);
    EMIT_FIELD(json, rank, work_seconds);
    emit_traffic(json, rank->calls_counted && !rank->calls_partial, rank->traffic);
    emit_rank_time(json, "waits_for", rank->awaited.seconds > 0, rank->awaited);
}

static void emit_group(struct json_writer *json, const struct rank_group *group)
{
    EMIT_FIELD(json, group, ranks);
    EMIT_FIELD(json, &group->work_seconds, count);
    EMIT_FIELD(json, group, outliers);
    EMIT_FIELD(json, group, host);
    emit_spread(json, "work_seconds", &group->work_seconds);
    emit_spread(json, "mpi_seconds", &group->mpi_seconds);
    emit_spread(json, "wait_seconds", &group->wait_seconds);
    emit_index(json, "function", group->function);
    EMIT_IF(json, "excess_seconds", group->function != NONE, group->excess_seconds);
}

static void emit_operation(struct json_writer *json, const struct profile *profile,
                           const struct operation_sum *operation, const char *name_key,
                           const char *count_key)
{
    EMIT(json, name_key, operation->name);
    EMIT_IF(json, count_key, operation_is_counted(operation), operation->count);
    EMIT_IF(json, "seconds", !operation->divided, operation->seconds);
    emit_place(json, profile, operation->function, operation->line);
}

static void emit_peer(struct json_writer *json, const struct peer *peer, bool sized)
{
    EMIT_FIELD(json, peer, rank);
    EMIT_FIELD(json, peer, seconds);
    emit_traffic(json, sized, peer->traffic);
}

static void emit_call(struct json_writer *json, const struct profile *profile,
                      const struct mpi_call *call)
{
    bool whole = !call->operation.divided;
    bool sized = call->sized && operation_is_counted(&call->operation);
    emit_operation(json, profile, &call->operation, "call", "calls");
    EMIT_IF(json, "ranks", whole, call->ranks);
    emit_rank_time(json, "least", whole, call->least);
    emit_rank_time(json, "most", whole, call->most);
    emit_rank_time(json, "waits_for", whole, call->late);
    EMIT_IF(json, "peer_count", whole, call->peers.count);
    uint32_t count = call->peers.count < MOST_PEERS ? call->peers.count : MOST_PEERS;
    peer_list listed = {.items = call->peers.items, .count = count};
    if (whole)
        EMIT_OBJECTS(json, "peers", listed, emit_peer(json, item, sized));
    else
        emit_null(json, "peers");
    emit_traffic(json, sized, call->traffic);
}

static void emit_work(struct json_writer *json, const struct profile *profile,
                      const struct device *device, bool copies)
{
    emit_open(json, copies ? "copies" : "kernels", '[');
    VEC_EACH (work, device->work) {
        if (work->is_copy != copies)
            continue;
        emit_open(json, NULL, '{');
        emit_operation(json, profile, &work->operation, copies ? "kind" : "name",
                       copies ? "count" : "launches");
        if (copies)
            EMIT_IF(json, "bytes", operation_is_counted(&work->operation), work->bytes);
        emit_close(json, '}');
    }
    emit_close(json, ']');
}

static void emit_device(struct json_writer *json, const struct profile *profile,
                        const struct device *device)
{
    EMIT_FIELD(json, device, name);
    EMIT_FIELD(json, device, process);
    emit_work(json, profile, device, false);
    emit_work(json, profile, device, true);
    EMIT_IF(json, "busy_seconds", device->timed, device->busy_seconds);
    EMIT_IF(json, "idle_seconds", device->timed, device->idle_seconds);
}

void emit_operations(struct json_writer *json, const struct profile *profile)
{
    EMIT_OBJECTS(json, "ranks", profile->ranks, emit_rank(json, item));
    EMIT_OBJECTS(json, "rank_groups", profile->rank_groups, emit_group(json, item));
    EMIT_OBJECTS(json, "mpi_calls", profile->mpi_calls, emit_call(json, profile, item));
    EMIT_OBJECTS(json, "devices", profile->devices, emit_device(json, profile, item));
}
