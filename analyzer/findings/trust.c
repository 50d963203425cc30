/* Findings about the profile itself. They gain nothing, and so come last. */
#include "findings/kinds.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Counting a call takes a few nanoseconds, which distorts a function shorter than this. */
#define TINY_CALL_SECONDS 20e-9
#define HOOK_SHARE 0.04
/* With fewer, a share can be 10 points out. */
enum { ENOUGH_SAMPLES = 100 };

void find_tiny_calls(struct profile *profile)
{
    AUTO_TALLY hooks = {0};
    VEC_EACH (arc, profile->arcs) {
        if (arc->caller == NONE ||
            strcmp(profile->functions.items[arc->callee].name, MARK_PROFILER) != 0)
            continue;
        const struct function *counted = &profile->functions.items[arc->caller];
        if (counted->self[METRIC_CPU] < TINY_CALL_SECONDS * (double)counted->calls)
            tally_add(&hooks, 0, arc->caller, arc->total[METRIC_CPU]);
    }
    double time = tally_total(&hooks);
    struct sum most = tally_greatest(&hooks, 0);
    if (!stands_out(profile, time, HOOK_SHARE))
        return;
    const struct function *function = &profile->functions.items[most.item];
    add_finding(profile, "tiny-calls", most.item, NULL,
                "Counting calls to tiny functions took %.0f%% of the CPU time, and distorts their "
                "shares: most of all %s, with %s%" PRIu64
                " calls of %.1f ns. For true shares, record "
                "a build without -pg, which could save up to %.2f s of CPU time.",
                cpu_percent(profile, time), brief_name(profile, most.item),
                function->counted ? "" : "at least ", function->calls,
                1e9 * (function->self[METRIC_CPU] + most.seconds) / (double)function->calls, time);
}

void find_few_samples(struct profile *profile)
{
    if (profile->samples >= ENOUGH_SAMPLES || profile->processes.count == 0)
        return;
    /* The 95% interval of a share near one half. */
    double points = profile->samples > 0 ? fmin(98 / sqrt(profile->samples), 100) : 100;
    add_finding(
        profile, "few-samples", NONE, NULL,
        "Too few samples (%.0f): shares of CPU time may be out by %.0f points, though "
        "calls and totals hold. Use a larger input, or record several runs into one folder.",
        profile->samples, points);
}
