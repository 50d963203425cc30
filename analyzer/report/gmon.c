/* One executable's samples and calls as a gmon.out file, which has no place for libraries. */
#include "gmon/gmon.h"
#include "report/report.h"

#include <math.h>
#include <string.h>

/* The finest that GNU gprof resolves. */
enum { BIN_BYTES = 2 };
/* A bin past 65,535 repeats the whole histogram, so a long run gets a lower rate. */
enum { MOST_REPEATS = 16 };
#define MOST_BINS (GMON_MAX_BYTES / 2 / MOST_REPEATS)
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

static void cover(struct gmon_range *range, uint64_t address)
{
    uint64_t low = address - address % BIN_BYTES;
    if (range->high == 0 || low < range->low)
        range->low = low;
    if (low + BIN_BYTES > range->high)
        range->high = low + BIN_BYTES;
}

static void fill_histogram(const struct profile *profile, const struct program *program,
                           struct gmon *gmon)
{
    struct gmon_histogram *histogram = &gmon->histograms.items[0];
    struct gmon_range range = histogram->range;
    AUTO_FREE double *seconds = allocate(range.bins, sizeof *seconds);
    double hottest = 0;
    VEC_EACH (instruction, profile->instructions) {
        uint64_t bin = (instruction->address - range.low) / BIN_BYTES;
        if (is_program(instruction->module, program) && bin < range.bins) {
            seconds[bin] += instruction->seconds;
            hottest = fmax(hottest, seconds[bin]);
        }
    }
    double rate = profile->sample_seconds > 0 ? 1 / profile->sample_seconds : 100;
    if (hottest * rate > MOST_REPEATS * UINT16_MAX)
        rate = MOST_REPEATS * UINT16_MAX / hottest;
    gmon->clock = (struct gmon_clock){(uint32_t)fmin(fmax(round(rate), 1), 1e6), "seconds", 's'};

    /* Each bin takes what rounding left of the one before, so that a function's sum holds. */
    histogram->samples = allocate(range.bins, sizeof *histogram->samples);
    double carried = 0;
    for (uint32_t i = 0; i < range.bins; i++) {
        if (seconds[i] <= 0)
            continue;
        double samples = seconds[i] * gmon->clock.rate + carried;
        histogram->samples[i] = (uint64_t)fmin(fmax(round(samples), 0), INT32_MAX);
        carried = samples - round(samples);
    }
}

bool report_gmon(const struct profile *profile, FILE *out, struct error *error)
{
    const struct program *program = NULL;
    if (!choose_program(profile, &program, error))
        return false;

    struct gmon gmon = {0};
    struct gmon_range range = {0};
    VEC_EACH (instruction, profile->instructions)
        if (is_program(instruction->module, program))
            cover(&range, instruction->address);
    VEC_EACH (call, profile->calls) {
        if (!is_program(call->callee_module, program))
            continue;
        cover(&range, call->to);
        /* The hook's return address is what glibc writes. The caller's own may lie in the
         * next function, so it is moved back into the call. */
        uint64_t from = is_program(call->caller_module, program) ? call->from - 1 : 0;
        *VEC_PUSH(gmon.arcs) = (struct gmon_arc){from, call->to + 1, call->count};
    }

    uint64_t bins = (range.high - range.low) / BIN_BYTES;
    bool ok = bins > 0 && bins <= MOST_BINS;
    if (ok) {
        range.bins = (uint32_t)bins;
        VEC_PUSH(gmon.histograms)->range = range;
        fill_histogram(profile, program, &gmon);
        gmon_write(&gmon, (struct gmon_layout){.pointer_size = 8}, out);
    } else {
        error_set(error, "%s: %s, so no gmon.out; use another format", program->path,
                  bins ? "its code is too large" : "no sample or counted call is in its own code");
    }
    gmon_deinit(&gmon);
    return ok;
}
