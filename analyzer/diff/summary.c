#include "diff/summary.h"

#include "report/export/json_writer.h"

#include <math.h>

enum { JSON_FORMAT = 1 };
#define MAX_SUMMARY_BYTES ((size_t)1 << 30)

/* The Flows of a workflow are parts of one run, and not repeats. */
static uint32_t count_runs(const struct profile *profile)
{
    VEC_EACH (flow, profile->flows)
        if (flow->target != profile->flows.items[0].target)
            return 1;
    return profile->runs > 0 ? profile->runs : 1;
}

static struct spread as_one(const struct spread *parts)
{
    return (struct spread){.count = 1, .mean = spread_sum(parts)};
}

struct measure measure_over(const struct summary *summary, struct spread over_runs,
                            double sample_seconds)
{
    return (struct measure){.over_runs = summary->runs == 1 ? as_one(&over_runs) : over_runs,
                            .sample_seconds = sample_seconds};
}

/* A busy machine lengthens a process by as long as its threads queue for a core. */
static struct measure measure_wall(const struct profile *profile, const struct summary *summary)
{
    struct measure wall = measure_over(summary, profile->wall_over_runs, 0);
    VEC_EACH (process, profile->processes) {
        double longest = 0;
        VEC_EACH (thread, process->threads)
            longest = fmax(longest, thread->runnable_seconds);
        wall.excused += longest / summary->runs;
    }
    wall.excused = fmin(wall.excused, wall.over_runs.mean);
    return wall;
}

static double queued_seconds(const struct flow *flow)
{
    return flow->plain_seconds - flow->work.seconds;
}

static struct measure measure_elapsed(const struct profile *profile, const struct summary *summary)
{
    if (summary->runs > 1 || !(profile->wall_seconds > 0))
        return summary->wall;
    double queued = profile->flows.count > 0 ? 0 : summary->wall.excused;
    VEC_EACH (flow, profile->flows)
        queued += queued_seconds(flow);
    return (struct measure){.over_runs = {.count = 1, .mean = profile->elapsed_seconds},
                            .excused = queued * profile->elapsed_seconds / profile->wall_seconds};
}

static void add_flows(const struct profile *profile, struct summary *summary)
{
    struct map index = {0};
    VEC_EACH (flow, profile->flows) {
        uint32_t *slot = map_slot(&index, (uintptr_t)flow->target, 0);
        if (*slot >= summary->flows.count) {
            *slot = summary->flows.count;
            VEC_PUSH(summary->flows)->target = intern(&summary->strings, flow->target);
        }
        summary->flows.items[*slot].failed |= flow->status != 0;
        struct measure *wall = &summary->flows.items[*slot].wall;
        /* One target's records are repeats, unless the build says that they are its commands. */
        if (flow->step != NONE && profile->build.steps.items[flow->step].repeats == 1) {
            wall->over_runs.count = 1;
            wall->over_runs.mean += flow->wall_seconds;
            wall->excused += queued_seconds(flow);
        } else {
            spread_add(&wall->over_runs, flow->wall_seconds);
            wall->excused += (queued_seconds(flow) - wall->excused) / wall->over_runs.count;
        }
    }
    map_deinit(&index);
}

void summary_of(const struct profile *profile, struct summary *summary)
{
    summary->runs = count_runs(profile);
    summary->cpu = measure_over(summary, profile->cpu_over_runs, 0);
    summary->wall = measure_wall(profile, summary);
    summary->elapsed = measure_elapsed(profile, summary);
    summary->peak_bytes = profile->peak_bytes;
    add_flows(profile, summary);
}

void summary_deinit(struct summary *summary)
{
    VEC_FREE(summary->flows);
    strings_deinit(&summary->strings);
}

static void emit_measure(struct json_writer *json, const char *key, const struct measure *measure)
{
    emit_open(json, key, '{');
    EMIT_FIELD(json, &measure->over_runs, count);
    EMIT_FIELD(json, &measure->over_runs, mean);
    EMIT_FIELD(json, &measure->over_runs, deviation);
    EMIT(json, "queued", fmax(measure->excused, 0));
    emit_close(json, '}');
}

static void emit_flow(struct json_writer *json, const struct flow_summary *flow)
{
    EMIT_FIELD(json, flow, target);
    emit_measure(json, "wall", &flow->wall);
    EMIT_FIELD(json, flow, failed);
}

bool report_summary_file(const struct profile *profile, FILE *out, struct error *error)
{
    (void)error;
    struct summary summary = {0};
    summary_of(profile, &summary);
    struct json_writer *json = &(struct json_writer){.out = out, .compact = true};
    emit_open(json, NULL, '{');
    EMIT(json, "format", JSON_FORMAT);
    EMIT_FIELD(json, &summary, runs);
    emit_measure(json, "cpu", &summary.cpu);
    emit_measure(json, "wall", &summary.wall);
    emit_measure(json, "elapsed", &summary.elapsed);
    EMIT_FIELD(json, &summary, peak_bytes);
    EMIT_OBJECTS(json, "flows", summary.flows, emit_flow(json, item));
    emit_close(json, '}');
    summary_deinit(&summary);
    return true;
}

static bool unpack_measure(const json_t *object, const char *name, struct measure *measure)
{
    int count;
    struct spread *spread = &measure->over_runs;
    if (json_unpack(json_object_get(object, name), "{s:i, s:F, s:F, s:F}", "count", &count, "mean",
                    &spread->mean, "deviation", &spread->deviation, "queued",
                    &measure->excused) != 0)
        return false;
    spread->count = (uint32_t)count;
    return count > 0 && is_duration(spread->mean) && is_duration(spread->deviation) &&
           is_duration(measure->excused);
}

static bool unpack(json_t *document, struct summary *summary)
{
    int format, runs;
    json_int_t bytes;
    json_t *flows;
    if (json_unpack(document, "{s:i, s:i, s:I, s:o}", "format", &format, "runs", &runs,
                    "peak_bytes", &bytes, "flows", &flows) != 0 ||
        format != JSON_FORMAT || runs < 1 || bytes < 0)
        return false;
    summary->runs = (uint32_t)runs;
    summary->peak_bytes = (uint64_t)bytes;
    for (size_t i = 0; i < json_array_size(flows); i++) {
        const json_t *item = json_array_get(flows, i);
        struct flow_summary *flow = VEC_PUSH(summary->flows);
        flow->target =
            intern(&summary->strings, json_string_value(json_object_get(item, "target")));
        flow->failed = json_is_true(json_object_get(item, "failed"));
        if (flow->target == NULL || !unpack_measure(item, "wall", &flow->wall))
            return false;
    }
    return unpack_measure(document, "cpu", &summary->cpu) &&
           unpack_measure(document, "wall", &summary->wall) &&
           unpack_measure(document, "elapsed", &summary->elapsed);
}

bool summary_read(const char *path, struct summary *summary, struct error *error)
{
    json_t *document = json_read(path, MAX_SUMMARY_BYTES, error);
    if (document == NULL)
        return false;
    bool ok = unpack(document, summary);
    json_decref(document);
    return ok || fail(error,
                      "%s: is not a summary; name a recording's folder, or a file that "
                      "'sfprof report --format=summary' wrote",
                      path);
}
