/* Findings about time in the system's libraries, placed on the user's calling line. */
#include "model/libraries.h"
#include "findings/kinds.h"

#include <string.h>

#define LIBM_SHARE 0.20
#define IO_SHARE 0.30
/* Blocked time is not sampled by the CPU's clock, so it has a floor of its own. */
#define LEAST_IO_SECONDS 0.1

/* For each frame in a library, the outermost such frame under the user's code; otherwise NONE. The
 * caller frees the result. */
static uint32_t *find_library_entries(const struct profile *profile)
{
    uint32_t *entry = allocate(profile->frames.count, sizeof *entry);
    for (uint32_t i = 0; i < profile->frames.count; i++) {
        const struct frame *frame = &profile->frames.items[i];
        entry[i] = NONE;
        if (frame->parent == NONE || profile->functions.items[frame->function].role != ROLE_LIBRARY)
            continue;
        uint32_t caller = profile->frames.items[frame->parent].function;
        entry[i] = profile->functions.items[caller].role == ROLE_USER ? i : entry[frame->parent];
    }
    return entry;
}

static const struct frame *caller_of(const struct profile *profile, uint32_t frame)
{
    return &profile->frames.items[profile->frames.items[frame].parent];
}

static bool takes_double(const char *name)
{
    static const char *const roots[] = {
        "sin",   "cos", "tan",   "asin", "acos", "atan", "exp",  "log",   "pow",  "sqrt", "cbrt",
        "hypot", "erf", "floor", "ceil", "fmod", "cexp", "cabs", "csqrt", "cpow", "clog", NULL};
    return starts_with_any(name, roots) && (!ends_with(name, "f") || strcmp(name, "erf") == 0) &&
           (!ends_with(name, "l") || strcmp(name, "ceil") == 0);
}

/* Describes the calls into libm from one line. */
static void add_libm_line(struct profile *profile, const uint32_t *entry, struct sum place,
                          double time)
{
    struct tally called = {0};
    struct tally widened = {0};
    for (uint32_t i = 0; i < profile->frames.count; i++) {
        if (entry[i] == NONE)
            continue;
        const struct frame *caller = caller_of(profile, entry[i]);
        uint32_t function = profile->frames.items[entry[i]].function;
        const struct function *callee = &profile->functions.items[function];
        if (!is_libm(callee->module) || caller->function != place.group ||
            caller->line != place.item)
            continue;
        tally_add(&called, 0, function, profile->frames.items[i].self[METRIC_CPU]);
        if (caller->widens_float && takes_double(callee->name))
            tally_add(&widened, 0, function, profile->frames.items[i].self[METRIC_CPU]);
    }
    const char *name = profile->functions.items[tally_greatest(&called, 0).item].name;
    const char *advice = "Move calls whose arguments do not change out of the loop, or keep their "
                         "results in a table";
    struct sum doubled = tally_greatest(&widened, 0);
    if (doubled.item != NONE) {
        const char *wide = profile->functions.items[doubled.item].name;
        advice = intern_format(&profile->strings,
                               "It calls the double-precision %s among float code: call %sf, with "
                               "float constants, or compute the values once",
                               wide, wide);
    }
    add_finding(
        profile, "libm", place.group, time,
        "%.0f%% of the CPU time is in the maths library, and %.0f%% under %s, mostly in %s. "
        "%s. It could save up to %.2f s.",
        cpu_percent(profile, time), cpu_percent(profile, place.seconds),
        place_name(profile, place.group, place.item), name, advice, time);
    tally_deinit(&called);
    tally_deinit(&widened);
}

void find_libm(struct profile *profile)
{
    AUTO_FREE uint32_t *entry = find_library_entries(profile);
    struct tally places = {0};
    for (uint32_t i = 0; i < profile->frames.count; i++) {
        if (entry[i] == NONE ||
            !is_libm(profile->functions.items[profile->frames.items[entry[i]].function].module))
            continue;
        const struct frame *caller = caller_of(profile, entry[i]);
        tally_add(&places, caller->function, caller->line,
                  profile->frames.items[i].self[METRIC_CPU]);
    }
    double time = tally_total(&places);
    if (stands_out(profile, time, LIBM_SHARE))
        add_libm_line(profile, entry, tally_greatest(&places, NONE), time);
    tally_deinit(&places);
}

/* Time sampled in these is the kernel's, moving data through the page cache or a pipe. */
static bool is_io_call(const struct function *function)
{
    static const char *const calls[] = {"read",  "write",     "pread", "pwrite", "lseek", "llseek",
                                        "fsync", "fdatasync", "open",  "close",  NULL};
    const char *name = function->name + strspn(function->name, "_");
    return is_glibc(function->module) && starts_with_any(name, calls);
}

double *io_seconds_by_frame(const struct profile *profile)
{
    double *seconds = allocate(profile->frames.count, sizeof *seconds);
    AUTO_FREE uint32_t *entry = find_library_entries(profile);
    for (uint32_t i = 0; i < profile->frames.count; i++) {
        const struct frame *frame = &profile->frames.items[i];
        if (entry[i] != NONE && is_io_call(&profile->functions.items[frame->function]))
            seconds[VEC_INDEX(profile->frames, caller_of(profile, entry[i]))] +=
                frame->self[METRIC_CPU];
    }
    return seconds;
}

/* A wait on a pipe is for input or output only if the other end is not in the recording. */
static bool waits_for_io(const struct profile *profile, enum wait_kind kind)
{
    return kind == WAIT_DISK ||
           (profile->programs.count == 1 && profile->processes.count == profile->runs &&
            (kind == WAIT_PIPE_READ || kind == WAIT_PIPE_WRITE));
}

void find_io_bound(struct profile *profile)
{
    struct tally places = {0};
    double whole = profile->sum[METRIC_CPU];
    VEC_EACH (wait, profile->waits) {
        bool io = waits_for_io(profile, wait->kind);
        if (io)
            tally_add(&places, wait->function, wait->line, wait->seconds);
        if (io || wait->kind == WAIT_SLEEP)
            whole += wait->seconds;
    }
    double blocked = tally_total(&places);
    AUTO_FREE double *moving = io_seconds_by_frame(profile);
    VEC_EACH (frame, profile->frames)
        if (moving[VEC_INDEX(profile->frames, frame)] > 0)
            tally_add(&places, frame->function, frame->line,
                      moving[VEC_INDEX(profile->frames, frame)]);
    double time = tally_total(&places);
    struct sum most = tally_greatest(&places, NONE);
    tally_deinit(&places);
    if (time < IO_SHARE * whole || time < LEAST_IO_SECONDS)
        return;
    add_finding(
        profile, "io-bound", most.group, time,
        "%.0f%% of the time goes to input and output (%.2f s blocked, %.2f s in the kernel), "
        "most of it under %s. Move less data%s. It could save up to %.2f s.",
        100 * time / whole, blocked, time - blocked, place_name(profile, most.group, most.item),
        2 * blocked > time ? ", or use a faster source, such as a DATAPATH on a local disk"
                           : ": window it, or pipe it between programs in place of a file. Larger "
                             "blocks help if they are now under a few kilobytes",
        time);
}
