#include "model/profile.h"

#include <math.h>

void profile_deinit(struct profile *profile)
{
    VEC_EACH (process, profile->processes)
        VEC_FREE(process->threads);
    VEC_EACH (flow, profile->flows)
        VEC_FREE(flow->stages);
    VEC_EACH (flow, profile->pipelines)
        VEC_FREE(flow->stages);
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
    VEC_FREE(profile->regions);
    VEC_FREE(profile->flows);
    VEC_FREE(profile->families);
    VEC_FREE(profile->findings);
    VEC_FREE(profile->sources);
    VEC_FREE(profile->warnings);
    strings_deinit(&profile->strings);
}

void profile_warn(struct profile *profile, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *warning = intern_vformat(&profile->strings, format, arguments);
    va_end(arguments);
    VEC_EACH (held, profile->warnings)
        if (*held == warning)
            return;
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
