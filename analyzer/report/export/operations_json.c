/* The JSON report's calls of MPI, groups of ranks, and devices. */
#include "base/json.h"
#include "report/export/json.h"

/* Of one call. `peer_count` says how many it had. */
enum { MOST_PEERS = 16 };

static json_t *seconds_if(bool known, double time)
{
    return known ? json_real(time) : json_null();
}

static json_t *with_traffic(json_t *object, bool known, const struct traffic *traffic)
{
    json_object_set_new(object, "sent_bytes", count_if(known, traffic->sent_bytes));
    json_object_set_new(object, "received_bytes", count_if(known, traffic->received_bytes));
    return object;
}

static json_t *rank_time_json(bool known, struct rank_time time)
{
    return known && time.rank >= 0
               ? json_pack("{s:i, s:f}", "rank", time.rank, "seconds", time.seconds)
               : json_null();
}

static json_t *operation_json(const struct profile *profile, const struct operation_sum *operation,
                              const char *name_field, const char *count_field)
{
    const struct line *line =
        operation->line == NONE ? NULL : &profile->lines.items[operation->line];
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o}", name_field, json_text(operation->name),
                     count_field, count_if(operation_is_counted(operation), operation->count),
                     "seconds", seconds_if(!operation->divided, operation->seconds), "function",
                     reference(operation->function), "file", json_text(line ? line->file : NULL),
                     "line", count_if(line, line ? line->line : 0));
}

static json_t *call_json(const struct profile *profile, const struct mpi_call *call)
{
    bool whole = !call->operation.divided;
    bool sized = call->sized && operation_is_counted(&call->operation);
    json_t *peers = whole ? json_array() : json_null();
    for (uint32_t i = 0; whole && i < call->peers.count && i < MOST_PEERS; i++) {
        const struct peer *peer = &call->peers.items[i];
        json_t *object = rank_time_json(true, (struct rank_time){peer->rank, peer->seconds});
        json_array_append_new(peers, with_traffic(object, sized, &peer->traffic));
    }
    json_t *object = operation_json(profile, &call->operation, "call", "calls");
    json_object_set_new(object, "ranks", count_if(whole, call->ranks));
    json_object_set_new(object, "least", rank_time_json(whole, call->least));
    json_object_set_new(object, "most", rank_time_json(whole, call->most));
    json_object_set_new(object, "peer_count", count_if(whole, call->peers.count));
    json_object_set_new(object, "peers", peers);
    return with_traffic(object, sized, &call->traffic);
}

static json_t *group_json(const struct rank_group *group)
{
    return json_pack("{s:s, s:i, s:b, s:o, s:o, s:o, s:o, s:o, s:o}", "ranks", group->ranks,
                     "count", group->work_seconds.count, "outliers", group->outliers, "host",
                     json_text(group->host), "work_seconds", spread_json(&group->work_seconds),
                     "mpi_seconds", spread_json(&group->mpi_seconds), "wait_seconds",
                     spread_json(&group->wait_seconds), "function", reference(group->function),
                     "excess_seconds", seconds_if(group->function != NONE, group->excess_seconds));
}

static json_t *device_json(const struct profile *profile, const struct device *device)
{
    json_t *kernels = json_array(), *copies = json_array();
    VEC_EACH (work, device->work) {
        const struct operation_sum *operation = &work->operation;
        json_t *object = work->is_copy ? operation_json(profile, operation, "kind", "count")
                                       : operation_json(profile, operation, "name", "launches");
        if (work->is_copy)
            json_object_set_new(object, "bytes",
                                count_if(operation_is_counted(operation), work->bytes));
        json_array_append_new(work->is_copy ? copies : kernels, object);
    }
    return json_pack("{s:o, s:i, s:o, s:o, s:o, s:o}", "name", json_text(device->name), "process",
                     device->process, "kernels", kernels, "copies", copies, "busy_seconds",
                     seconds_if(device->timed, device->busy_seconds), "idle_seconds",
                     seconds_if(device->timed, device->idle_seconds));
}

void add_operations_json(json_t *document, const struct profile *profile)
{
    VEC_EACH (rank, profile->ranks) {
        json_t *object =
            json_array_get(json_object_get(document, "ranks"), VEC_INDEX(profile->ranks, rank));
        with_traffic(object, rank->calls_counted && !rank->calls_partial, &rank->traffic);
        json_object_set_new(object, "waits_for",
                            rank_time_json(rank->awaited.seconds > 0, rank->awaited));
    }
    json_object_set_new(document, "rank_groups", LIST(profile->rank_groups, group_json(item)));
    json_object_set_new(document, "mpi_calls", LIST(profile->mpi_calls, call_json(profile, item)));
    json_object_set_new(document, "devices", LIST(profile->devices, device_json(profile, item)));
}
