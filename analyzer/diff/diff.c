#include "diff/diff.h"

#include "diff/match.h"

#include <math.h>
#include <string.h>

/* The chances allowed of a false alarm. They add up to 5% for the whole comparison. */
#define CPU_RISK 0.02
#define WALL_RISK 0.01
#define FUNCTIONS_RISK 0.02

/* Runs that differ by more, as a share of their mean, are worth a note. */
#define WIDE_SPREAD 0.25
/* So is queueing for more than this share of the wall time, and this long. */
#define LONG_QUEUE 0.25
#define LONG_QUEUE_SECONDS 0.05

/* The Flows of a workflow are parts of one run, and not repeats. */
static uint32_t count_runs(const struct profile *profile)
{
    VEC_EACH (flow, profile->flows)
        if (strcmp(flow->target, profile->flows.items[0].target) != 0)
            return 1;
    return profile->runs;
}

static struct measure measure(const struct diff_side *side, struct spread over_runs,
                              double sample_seconds)
{
    if (side->runs == 1)
        over_runs = (struct spread){.count = 1, .mean = spread_sum(&over_runs)};
    return (struct measure){.over_runs = over_runs, .sample_seconds = sample_seconds};
}

/* A busy machine lengthens a process by as long as its threads queue for a core. */
static struct measure measure_wall(const struct diff_side *side)
{
    struct measure wall = measure(side, side->profile->wall_over_runs, 0);
    VEC_EACH (process, side->profile->processes) {
        double longest = 0;
        VEC_EACH (thread, process->threads)
            longest = fmax(longest, thread->runnable_seconds);
        wall.excused += longest / side->runs;
    }
    wall.excused = fmin(wall.excused, wall.over_runs.mean);
    return wall;
}

static struct measure measure_function(const struct diff_side *side,
                                       const struct function *function)
{
    double interval = side->profile->sample_seconds;
    if (function == NULL)
        return measure(side, (struct spread){.count = side->runs}, interval);
    if (function->samples > 0)
        interval = fmax(interval, function->self[METRIC_CPU] / function->samples);
    return measure(side, function->over_runs, interval);
}

static bool took_time(const struct match *match)
{
    return (match->before && match->before->self[METRIC_CPU] > 0) ||
           (match->after && match->after->self[METRIC_CPU] > 0);
}

static int by_importance(const void *left, const void *right)
{
    const struct diff_row *one = left;
    const struct diff_row *other = right;
    int order = COMPARE(other->change.significant, one->change.significant);
    order = order ? order
                  : COMPARE(fabs(other->change.after - other->change.before),
                            fabs(one->change.after - one->change.before));
    order = order ? order : COMPARE(other->change.after, one->change.after);
    return order ? order : strcmp(one->function->name, other->function->name);
}

/* The functions share one risk: half of it evenly, and half by their time, so that hundreds of
 * small ones do not blunt the test of the hot one. */
static void compare_functions(struct diff *diff)
{
    matches found = match_functions(diff->before.profile, diff->after.profile);
    uint32_t tests = 0;
    VEC_EACH (match, found)
        tests += took_time(match);
    VEC_EACH (match, found) {
        if (!took_time(match))
            continue;
        struct measure before = measure_function(&diff->before, match->before);
        struct measure after = measure_function(&diff->after, match->after);
        double share =
            (before.over_runs.mean + after.over_runs.mean) / (diff->cpu.before + diff->cpu.after);
        *VEC_PUSH(diff->rows) = (struct diff_row){
            .function = match->after ? match->after : match->before,
            .change = change_between(before, after, FUNCTIONS_RISK * (share + 1.0 / tests) / 2),
        };
    }
    VEC_FREE(found);
    VEC_SORT(diff->rows, by_importance);
}

#define NOTE(diff, ...) (*VEC_PUSH((diff)->notes) = intern_format(&(diff)->strings, __VA_ARGS__))

static void add_side_notes(struct diff *diff, const struct diff_side *side)
{
    const struct profile *profile = side->profile;
    const struct spread *cpu = &profile->cpu_over_runs;
    if (side->runs > 1 && cpu->deviation > WIDE_SPREAD * cpu->mean)
        NOTE(diff,
             "The runs in %s took from %.3f to %.3f s of CPU time, which hides changes. Either the "
             "machine was busy, or they are not repeats of one command.",
             side->folder, cpu->minimum, cpu->maximum);
    struct measure wall = measure_wall(side);
    if (wall.excused > LONG_QUEUE * wall.over_runs.mean && wall.excused > LONG_QUEUE_SECONDS)
        NOTE(diff,
             "The programs in %s queued %.3f s a run for a core. On so busy a machine wall time "
             "says little, and CPU time varies too.",
             side->folder, wall.excused);
    VEC_EACH (process, profile->processes)
        if (!process->complete) {
            NOTE(diff, "A process in %s was killed or is still running, so its time is partial.",
                 side->folder);
            break;
        }
}

static void add_notes(struct diff *diff)
{
    if (diff->before.runs == 1 || diff->after.runs == 1)
        NOTE(diff,
             "One run cannot show how much runs differ on this machine, so the margins assume "
             "%.0f%%; a busy machine can pass that. Record three or more into each folder, or use "
             "Profile(..., repeat=3).",
             100 * ASSUMED_NOISE);
    uint32_t flows_before = diff->before.profile->flows.count / diff->before.runs;
    uint32_t flows_after = diff->after.profile->flows.count / diff->after.runs;
    if (flows_before != flows_after && (flows_before > 1 || flows_after > 1))
        NOTE(diff, "The work differs: %u Flows ran before, and %u after.", flows_before,
             flows_after);
    add_side_notes(diff, &diff->before);
    add_side_notes(diff, &diff->after);
}

void diff_compare(struct diff *diff)
{
    const struct profile *before = diff->before.profile;
    const struct profile *after = diff->after.profile;
    diff->before.runs = count_runs(before);
    diff->after.runs = count_runs(after);
    diff->cpu = change_between(measure(&diff->before, before->cpu_over_runs, 0),
                               measure(&diff->after, after->cpu_over_runs, 0), CPU_RISK);
    diff->wall = change_between(measure_wall(&diff->before), measure_wall(&diff->after), WALL_RISK);
    compare_functions(diff);
    add_notes(diff);
}

void diff_deinit(struct diff *diff)
{
    VEC_FREE(diff->rows);
    VEC_FREE(diff->notes);
    strings_deinit(&diff->strings);
}
