/* One executable's samples and calls as a gmon.out file, which has no place for libraries. */
#include "gmon/gmon.h"
#include "report/report.h"

#include <math.h>
#include <string.h>

/* The finest that GNU gprof resolves. */
enum { BIN_BYTES = 2 };
/* A bin past 65,535 repeats the whole histogram, so a long run gets a lower rate. */
enum { MOST_REPEATS = 16 };
enum { MOST_MEBIBYTES = 64 };
/* Of the records, without a histogram's bins. */
enum { HISTOGRAM_BYTES = 41, ARC_BYTES = 21 };
/* A program with less of the busiest one's CPU time is taken for a helper. */
#define RIVAL_SHARE 0.1

/* One build may have run from several folders. */
static bool is_program(const char *module, const struct program *program)
{
    return module && strcmp(base_name(module), program->name) == 0;
}

static bool has_calls(const struct profile *profile, const struct program *program)
{
    VEC_EACH (call, profile->calls)
        if (is_program(call->callee_module, program))
            return true;
    return false;
}

/* The file does not name its program, so the choice must be the one that the user expects:
 * the busiest, with no rival in time unless it alone counts calls. */
static bool choose_program(const struct profile *profile, const struct program **chosen,
                           struct error *error)
{
    const struct program *busiest = NULL;
    VEC_EACH (program, profile->programs)
        if (busiest == NULL || program->cpu_seconds > busiest->cpu_seconds)
            busiest = program;
    if (busiest == NULL)
        return fail(error, "the recording holds no program to write a gmon.out for");

    bool counts = has_calls(profile, busiest);
    VEC_EACH (other, profile->programs) {
        bool busy = other->cpu_seconds > RIVAL_SHARE * busiest->cpu_seconds;
        bool rival = has_calls(profile, other) ? busy || !counts : busy && !counts;
        if (other != busiest && rival)
            return fail(error,
                        "a gmon.out describes one program, and the recording has %s and %s; "
                        "choose with --program NAME",
                        busiest->name, other->name);
    }
    *chosen = busiest;
    return true;
}

/* GNU gprof drops the symbol of an OpenMP body, and would blame the function before it. */
static uint64_t outside_body(uint64_t address, uint64_t opener)
{
    return opener ? opener : address;
}

static void cover(struct gmon_range *range, uint64_t address)
{
    uint64_t low = address - address % BIN_BYTES;
    if (range->high == 0 || low < range->low)
        range->low = low;
    if (low + BIN_BYTES > range->high)
        range->high = low + BIN_BYTES;
}

/* What the program's samples and calls come to. */
struct extent {
    struct gmon_range range;
    double hottest; /* seconds at one address, at most */
    double calls;
};

static void gather(const struct profile *profile, const struct program *program, struct gmon *gmon,
                   struct extent *extent)
{
    double in_bodies = 0;
    VEC_EACH (instruction, profile->instructions) {
        if (!is_program(instruction->module, program))
            continue;
        cover(&extent->range, outside_body(instruction->address, instruction->opener));
        if (instruction->opener)
            in_bodies += instruction->seconds;
        else
            extent->hottest = fmax(extent->hottest, instruction->seconds);
    }
    extent->hottest += in_bodies;
    VEC_EACH (call, profile->calls) {
        if (!is_program(call->callee_module, program))
            continue;
        cover(&extent->range, call->to);
        extent->calls += (double)call->count;
        /* The hook's return address is what glibc writes. The caller's own may lie in the
         * next function, so it is moved back into the call. */
        uint64_t from = is_program(call->caller_module, program)
                            ? outside_body(call->from - 1, call->opener)
                            : 0;
        *VEC_PUSH(gmon->arcs) = (struct gmon_arc){from, call->to + 1, call->count};
    }
}

static uint32_t choose_rate(const struct profile *profile, double hottest)
{
    double rate = profile->sample_seconds > 0 ? fmin(1 / profile->sample_seconds, 1e6) : 100;
    if (hottest * rate > MOST_REPEATS * UINT16_MAX)
        rate = MOST_REPEATS * UINT16_MAX / hottest;
    return (uint32_t)fmax(round(rate), 1);
}

static void add_histogram(const struct profile *profile, const struct program *program,
                          struct gmon_range range, struct gmon *gmon)
{
    range.bins = (uint32_t)((range.high - range.low) / BIN_BYTES);
    AUTO_FREE double *seconds = allocate(range.bins, sizeof *seconds);
    VEC_EACH (instruction, profile->instructions) {
        uint64_t bin =
            (outside_body(instruction->address, instruction->opener) - range.low) / BIN_BYTES;
        if (is_program(instruction->module, program) && bin < range.bins)
            seconds[bin] += instruction->seconds;
    }

    /* Each bin takes what rounding left of the one before, so that a function's sum holds. */
    uint64_t *samples = allocate(range.bins, sizeof *samples);
    double carried = 0;
    for (uint32_t i = 0; i < range.bins; i++) {
        if (seconds[i] <= 0)
            continue;
        double exact = seconds[i] * gmon->clock.rate + carried;
        samples[i] = (uint64_t)fmax(round(exact), 0);
        carried = exact - (double)samples[i];
    }
    *VEC_PUSH(gmon->histograms) = (struct gmon_histogram){range, samples};
}

static bool check_size(const struct program *program, const struct extent *extent, uint32_t rate,
                       struct error *error)
{
    double span = (double)(extent->range.high - extent->range.low);
    if (span == 0)
        return fail(
            error,
            "%s: no sample or counted call is in its own code, so no gmon.out; use another format",
            program->path);
    double repeats = floor(extent->hottest * rate / UINT16_MAX) + 1;
    double bytes = (span + HISTOGRAM_BYTES) * repeats + extent->calls / UINT32_MAX * ARC_BYTES;
    return bytes <= MOST_MEBIBYTES << 20 ||
           fail(error, "%s: its gmon.out would be over the limit of %d MiB; use another format",
                program->path, MOST_MEBIBYTES);
}

bool report_gmon(const struct profile *profile, FILE *out, struct error *error)
{
    const struct program *program = NULL;
    if (!choose_program(profile, &program, error))
        return false;
    struct gmon gmon = {0};
    struct extent extent = {0};
    gather(profile, program, &gmon, &extent);
    gmon.clock = (struct gmon_clock){choose_rate(profile, extent.hottest), "seconds", 's'};
    bool ok = check_size(program, &extent, gmon.clock.rate, error);
    if (ok) {
        add_histogram(profile, program, extent.range, &gmon);
        gmon_write(&gmon, (struct gmon_layout){.pointer_size = 8}, out);
    }
    gmon_deinit(&gmon);
    return ok;
}
