#include "diff/diff.h"

#include "diff/match.h"

#include <math.h>
#include <string.h>

/* The chances allowed of a false alarm. They add up to 5% for the whole comparison. */
#define CPU_RISK 0.02
#define WALL_RISK 0.01
#define FUNCTIONS_RISK 0.02
/* A workflow has these as well. Its elapsed time takes the place of its wall time. */
#define FLOWS_RISK 0.02
/* Starting a Flow's shell and programs varies by this much, in seconds, and goes unmeasured. */
#define FLOW_JITTER 0.01

/* Runs that differ by more, as a share of their mean, are worth a note. */
#define WIDE_SPREAD 0.25
/* So is queueing for more than this share of the wall time, and this long. */
#define LONG_QUEUE 0.25
#define LONG_QUEUE_SECONDS 0.05

static struct measure measure_function(const struct diff_side *side,
                                       const struct function *function)
{
    double interval = side->profile->sample_seconds;
    if (function == NULL)
        return measure_over(&side->summary, (struct spread){.count = side->summary.runs}, interval);
    if (function->samples > 0)
        interval = fmax(interval, function->self[METRIC_CPU] / function->samples);
    return measure_over(&side->summary, function->over_runs, interval);
}

static bool took_time(const struct match *match)
{
    return (match->before && match->before->self[METRIC_CPU] > 0) ||
           (match->after && match->after->self[METRIC_CPU] > 0);
}

static int compare_changes(const struct change *one, const struct change *other)
{
    int order = COMPARE(other->significant, one->significant);
    order =
        order ? order : COMPARE(fabs(other->after - other->before), fabs(one->after - one->before));
    return order ? order : COMPARE(other->after, one->after);
}

static int by_importance(const void *left, const void *right)
{
    const struct diff_row *one = left;
    const struct diff_row *other = right;
    int order = compare_changes(&one->change, &other->change);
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

static int flows_by_importance(const void *left, const void *right)
{
    const struct diff_flow *one = left;
    const struct diff_flow *other = right;
    int order = COMPARE(other->change.failure, one->change.failure);
    order = order ? order : compare_changes(&one->change, &other->change);
    return order ? order : strcmp(one->target, other->target);
}

/* The Flows share one risk as the functions do. */
static struct change flow_change(const struct diff *diff, struct measure before,
                                 struct measure after)
{
    double whole = diff->wall.before + diff->wall.after;
    double share = whole > 0 ? fmin((before.over_runs.mean + after.over_runs.mean) / whole, 1) : 0;
    before.excused += FLOW_JITTER;
    after.excused += FLOW_JITTER;
    return change_between(before, after,
                          FLOWS_RISK * (share + 1.0 / diff->after.summary.flows.count) / 2);
}

/* A Flow that stopped early is no faster, and nor is its workflow. */
static struct change unless_failed(struct change change, bool before, bool after)
{
    change.failure = after ? FAILED_AFTER : before ? FAILED_BEFORE : NO_FAILURE;
    change.significant &= change.failure == NO_FAILURE;
    return change;
}

static bool has_failure(const struct summary *summary)
{
    VEC_EACH (flow, summary->flows)
        if (flow->failed)
            return true;
    return false;
}

/* A Flow that only one side has is a change for certain. */
static void compare_flows(struct diff *diff)
{
    const struct summary *before = &diff->before.summary;
    struct map index = {0};
    VEC_EACH (flow, before->flows) {
        const char *target = intern(&diff->strings, flow->target);
        *map_slot(&index, (uintptr_t)target, 0) = diff->flows.count;
        struct change gone = {.before = flow->wall.over_runs.mean, .significant = true};
        *VEC_PUSH(diff->flows) =
            (struct diff_flow){target, unless_failed(gone, flow->failed, false)};
    }
    VEC_EACH (flow, diff->after.summary.flows) {
        const char *target = intern(&diff->strings, flow->target);
        uint32_t known = map_get(&index, (uintptr_t)target, 0);
        if (known == NONE) {
            struct change added = {.after = flow->wall.over_runs.mean, .significant = true};
            *VEC_PUSH(diff->flows) =
                (struct diff_flow){target, unless_failed(added, false, flow->failed)};
        } else {
            const struct flow_summary *old = &before->flows.items[known];
            diff->flows.items[known].change =
                unless_failed(flow_change(diff, old->wall, flow->wall), old->failed, flow->failed);
        }
    }
    map_deinit(&index);
    VEC_SORT(diff->flows, flows_by_importance);
}

#define NOTE(diff, ...) (*VEC_PUSH((diff)->notes) = intern_format(&(diff)->strings, __VA_ARGS__))

static void add_side_notes(struct diff *diff, const struct diff_side *side)
{
    const struct profile *profile = side->profile;
    if (profile == NULL) {
        NOTE(diff, "%s is a summary, so functions are not compared.", side->folder);
        return;
    }
    const struct spread *cpu = &profile->cpu_over_runs;
    if (side->summary.runs > 1 && cpu->deviation > WIDE_SPREAD * cpu->mean)
        NOTE(diff,
             "The runs in %s took from %.3f to %.3f s of CPU time, which hides changes. Either the "
             "machine was busy, or they are not repeats of one command.",
             side->folder, cpu->minimum, cpu->maximum);
    struct measure wall = side->summary.wall;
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
    if (diff->before.summary.runs == 1 || diff->after.summary.runs == 1)
        NOTE(diff,
             "One run cannot show how much runs differ on this machine, so the margins assume "
             "%.0f%%; a busy machine can pass that. Record three or more into each folder, or use "
             "Profile(..., repeat=3).",
             100 * ASSUMED_NOISE);
    uint32_t flows_before = diff->before.summary.flows.count;
    uint32_t flows_after = diff->after.summary.flows.count;
    if (flows_before != flows_after && (flows_before > 1 || flows_after > 1))
        NOTE(diff, "The work differs: %u Flows ran before, and %u after.", flows_before,
             flows_after);
    if (diff->elapsed.failure)
        NOTE(diff,
             "The work differs: a Flow failed or did not end, so the totals have no verdict.");
    add_side_notes(diff, &diff->before);
    add_side_notes(diff, &diff->after);
}

void diff_compare(struct diff *diff)
{
    if (diff->before.profile)
        summary_of(diff->before.profile, &diff->before.summary);
    if (diff->after.profile)
        summary_of(diff->after.profile, &diff->after.summary);
    const struct summary *before = &diff->before.summary;
    const struct summary *after = &diff->after.summary;
    bool failed = has_failure(before), fails = has_failure(after);
    diff->cpu = unless_failed(change_between(before->cpu, after->cpu, CPU_RISK), failed, fails);
    diff->wall = unless_failed(change_between(before->wall, after->wall, WALL_RISK), failed, fails);
    diff->elapsed =
        unless_failed(change_between(before->elapsed, after->elapsed, WALL_RISK), failed, fails);
    compare_flows(diff);
    if (diff->before.profile && diff->after.profile)
        compare_functions(diff);
    add_notes(diff);
}

void diff_deinit(struct diff *diff)
{
    summary_deinit(&diff->before.summary);
    summary_deinit(&diff->after.summary);
    VEC_FREE(diff->flows);
    VEC_FREE(diff->rows);
    VEC_FREE(diff->notes);
    strings_deinit(&diff->strings);
}
