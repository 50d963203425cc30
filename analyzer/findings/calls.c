#include "findings/calls.h"

#include "findings/kinds.h"

/* Code that is inlined from the system's headers is no place for an edit. */
static bool is_editable(const struct function *function)
{
    return function->role == ROLE_USER &&
           !(function->file && strstr(function->file, "/include/c++/")) &&
           !(function->file && starts_with(function->file, "/usr/include/"));
}

uint32_t users_frame(const struct profile *profile, uint32_t frame)
{
    const struct frame *frames = profile->frames.items;
    for (uint32_t at = frame; at != NONE; at = frames[at].parent)
        if (is_editable(&profile->functions.items[frames[at].function]))
            return at;
    return NONE;
}

/* The frame itself if none of the user's called it. */
static uint32_t users_caller(const struct profile *profile, uint32_t frame)
{
    uint32_t caller = users_frame(profile, profile->frames.items[frame].parent);
    return caller == NONE ? frame : caller;
}

struct calls find_calls(const struct profile *profile, function_test *test)
{
    const struct frame *frames = profile->frames.items;
    AUTO_FREE bool *passes = allocate(profile->functions.count, sizeof *passes);
    for (uint32_t i = 0; i < profile->functions.count; i++)
        passes[i] = test(&profile->functions.items[i]);
    struct calls calls = {.outermost = allocate(profile->frames.count, sizeof *calls.outermost),
                          .caller = allocate(profile->frames.count, sizeof *calls.caller)};
    AUTO_TALLY places = {0};
    for (uint32_t i = 0; i < profile->frames.count; i++) {
        uint32_t above = frames[i].parent == NONE ? NONE : calls.outermost[frames[i].parent];
        calls.outermost[i] = above == NONE && passes[frames[i].function] ? i : above;
        if (calls.outermost[i] == NONE)
            continue;
        calls.caller[i] = above == NONE ? users_caller(profile, i) : calls.caller[above];
        const struct frame *caller = &frames[calls.caller[i]];
        double time = frames[i].self[METRIC_CPU] - fault_seconds(profile, &frames[i]);
        tally_add(&places, caller->function, caller->line, time);
        tally_add(&calls.saving, SAVED_IN_FRAME, i, time);
    }
    calls.seconds = tally_total(&places);
    calls.place = tally_greatest(&places, NONE);
    AUTO_TALLY callees = {0};
    VEC_EACH (sum, calls.saving.sums) {
        const struct frame *caller = &frames[calls.caller[sum->item]];
        if (caller->function == calls.place.group && caller->line == calls.place.item)
            tally_add(&callees, 0, frames[calls.outermost[sum->item]].function, sum->seconds);
    }
    calls.callee = tally_greatest(&callees, 0).item;
    return calls;
}

void calls_deinit(struct calls *calls)
{
    free(calls->outermost);
    free(calls->caller);
    tally_deinit(&calls->saving);
}
