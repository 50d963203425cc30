#include "model/profile.h"

#include <math.h>
#include <string.h>

/* A shell that takes less than this share beside its program is not worth a mention. */
#define NOTABLE_SHARE 0.03
enum { LONGEST_TITLE = 70 };

static void flow_deinit(struct flow *flow)
{
    VEC_EACH (stage, flow->stages)
        VEC_FREE(stage->started);
    VEC_FREE(flow->stages);
    VEC_FREE(flow->needs);
}

void profile_deinit(struct profile *profile)
{
    VEC_EACH (process, profile->processes)
        VEC_FREE(process->threads);
    VEC_EACH (flow, profile->flows)
        flow_deinit(flow);
    VEC_EACH (flow, profile->pipelines)
        flow_deinit(flow);
    VEC_EACH (call, profile->mpi_calls)
        VEC_FREE(call->peers);
    VEC_EACH (device, profile->devices)
        VEC_FREE(device->work);
    build_deinit(&profile->build);
    VEC_FREE(profile->roofline.ceilings);
    VEC_FREE(profile->roofline.kernels);
    VEC_FREE(profile->roofline.uncounted);
    VEC_FREE(profile->activities);
    VEC_FREE(profile->allocations);
    VEC_FREE(profile->modules);
    VEC_FREE(profile->pipelines);
    VEC_FREE(profile->functions);
    VEC_FREE(profile->arcs);
    VEC_FREE(profile->lines);
    VEC_FREE(profile->frames);
    VEC_FREE(profile->programs);
    VEC_FREE(profile->instructions);
    VEC_FREE(profile->calls);
    VEC_FREE(profile->waits);
    VEC_FREE(profile->processes);
    VEC_FREE(profile->ranks);
    VEC_FREE(profile->rank_groups);
    VEC_FREE(profile->mpi_calls);
    VEC_FREE(profile->devices);
    VEC_FREE(profile->regions);
    VEC_FREE(profile->flows);
    VEC_FREE(profile->families);
    VEC_FREE(profile->findings);
    VEC_FREE(profile->sources);
    VEC_FREE(profile->warnings);
    map_deinit(&profile->warned);
    strings_deinit(&profile->strings);
}

void profile_warn(struct profile *profile, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *warning = intern_vformat(&profile->strings, format, arguments);
    va_end(arguments);
    if (map_add(&profile->warned, (uintptr_t)warning, 0))
        *VEC_PUSH(profile->warnings) = warning;
}

/* Adds `repeats` copies of a value, by the pairwise update of a variance. */
static void spread_merge(struct spread *spread, double value, uint32_t repeats)
{
    double before = spread->count;
    double after = before + repeats;
    double step = value - spread->mean;
    double squares = spread->deviation * spread->deviation * fmax(before - 1, 0) +
                     step * step * before * repeats / after;
    spread->minimum = spread->count ? fmin(spread->minimum, value) : value;
    spread->maximum = spread->count ? fmax(spread->maximum, value) : value;
    spread->mean += step * repeats / after;
    spread->deviation = after > 1 ? sqrt(squares / (after - 1)) : 0;
    spread->count += repeats;
}

void spread_add(struct spread *spread, double value)
{
    spread_merge(spread, value, 1);
}

void spread_pad(struct spread *spread, uint32_t count)
{
    if (count > spread->count)
        spread_merge(spread, 0, count - spread->count);
}

char *profile_title(const struct profile *profile)
{
    struct map targets = {0}; /* a Flow that was repeated counts once */
    VEC_EACH (flow, profile->flows)
        map_slot(&targets, (uintptr_t)flow->target, 0);
    size_t count = targets.count;
    map_deinit(&targets);
    if (count > 1 || profile->processes.count == 0)
        return format_text("%zu Flows", count);
    const struct process *busiest = profile->processes.items;
    VEC_EACH (process, profile->processes)
        if (process->cpu_seconds > busiest->cpu_seconds)
            busiest = process;
    double others = 0;
    VEC_EACH (process, profile->processes)
        others += process->command == busiest->command ? 0 : process->cpu_seconds;
    const char *command = busiest->command;
    if (*command == '/')
        for (const char *at = command; *at && *at != ' '; at++)
            command = *at == '/' ? at + 1 : command;
    size_t length = cut_length(command, LONGEST_TITLE);
    return format_text("%.*s%s%s", (int)length, command, command[length] ? "..." : "",
                       others > NOTABLE_SHARE * profile->sum[METRIC_CPU] ? " and others" : "");
}

double busy_share(const struct profile *profile)
{
    VEC_EACH (process, profile->processes)
        if (process->host != profile->processes.items[0].host)
            return -1;
    double offered = profile->elapsed_seconds * profile->machine.cores;
    return offered > 0 && !profile->machines_differ ? fmin(profile->sum[METRIC_CPU] / offered, 1)
                                                    : -1;
}

double region_imbalance(const struct region *region)
{
    return region->longest_seconds > 0 ? fmax(1 - region->mean_seconds / region->longest_seconds, 0)
                                       : 0;
}

double stage_busy_seconds(const struct stage *stage)
{
    double starved = stage->waits[WAIT_PIPE_READ] + stage->waits[WAIT_PIPE_WRITE];
    return fmin(stage->cpu_seconds + stage->runnable_seconds + stage->wait_seconds - starved,
                stage->wall_seconds);
}

const char *wait_kind_name(enum wait_kind kind)
{
    static const char *const names[WAIT_KINDS] = {
        [WAIT_SLEEP] = "sleep", [WAIT_PIPE_READ] = "pipe read", [WAIT_PIPE_WRITE] = "pipe write",
        [WAIT_DISK] = "disk",   [WAIT_LOCK] = "lock",           [WAIT_POLL] = "poll",
        [WAIT_CHILD] = "child", [WAIT_OTHER] = "other",
    };
    return names[kind];
}
