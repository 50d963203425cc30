/* Findings about the profile itself. They gain nothing, and so come last. */
#include "findings/kinds.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* The hook takes about 2 ns, which is a tenth of this. */
#define TINY_CALL_SECONDS 20e-9
#define TINY_CALL_SHARE 0.10
/* With fewer, a share can be 10 points out. */
enum { ENOUGH_SAMPLES = 100 };

static double hook_seconds(const struct profile *profile, uint32_t function)
{
    VEC_EACH (arc, profile->arcs)
        if (arc->caller == function &&
            !strcmp(profile->functions.items[arc->callee].name, MARK_PROFILER))
            return arc->seconds;
    return 0;
}

void find_tiny_calls(struct profile *profile)
{
    VEC_EACH (function, profile->functions) {
        if (function->total_seconds >= TINY_CALL_SECONDS * (double)function->calls ||
            !stands_out(profile, function->total_seconds, TINY_CALL_SHARE))
            continue;
        uint32_t index = VEC_INDEX(profile->functions, function);
        add_finding(
            profile, "tiny-calls", index, 0,
            "%s was called %s%" PRIu64 " times at %.1f ns a call, and counting the calls took "
            "%.2f s of its %.2f s. For its true share, record a build without -pg. Inlining it "
            "could save up to the other %.2f s.",
            function->name, function->counted ? "" : "at least ", function->calls,
            1e9 * function->total_seconds / (double)function->calls, hook_seconds(profile, index),
            function->total_seconds, function->total_seconds - hook_seconds(profile, index));
    }
}

void find_few_samples(struct profile *profile)
{
    if (profile->samples >= ENOUGH_SAMPLES)
        return;
    /* The 95% interval of a share near one half. */
    double points = profile->samples ? fmin(98 / sqrt((double)profile->samples), 100) : 100;
    add_finding(
        profile, "few-samples", NONE, 0,
        "Too few samples (%" PRIu64 "): shares of CPU time may be out by %.0f points, though "
        "calls and totals hold. Use a larger input, or record several runs into one folder.",
        profile->samples, points);
}
