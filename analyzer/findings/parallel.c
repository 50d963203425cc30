/* Findings about cores that do no work. */
#include "findings/kinds.h"

#include <math.h>

/* A program is looked at if it has this share of the CPU time. */
#define PROGRAM_SHARE 0.25
/* Threads are not worth adding to less. */
#define LEAST_SERIAL_SECONDS 0.25
/* Of a main thread's time: in one function with no threads, and outside regions with them. */
#define HOT_FUNCTION_SHARE 0.50
#define SERIAL_SHARE 0.25
/* Of the busiest thread or rank, and of the whole run. */
#define IMBALANCE 0.20
#define IMBALANCE_SHARE 0.10
#define SPIN_SHARE 0.25
/* Time queued for a core, as a share of CPU time, that shows too many threads. */
#define CROWDED_SHARE 0.25

enum { EXAMPLE_CORES = 8 };

static double amdahl(double share, double cores)
{
    return 1 / (1 - share + share / cores);
}

static double main_thread_seconds(const struct program *program)
{
    return program->serial_seconds + program->parallel_seconds;
}

static void add_serial(struct profile *profile, const struct program *program, struct sum hottest)
{
    double whole = main_thread_seconds(program);
    double share = hottest.seconds / whole;
    const char *name = hottest.item == NONE ? "" : brief_name(profile, hottest.item);
    if (program->threads > 1) {
        if (program->parallel_seconds > 0 && program->serial_seconds >= SERIAL_SHARE * whole &&
            hottest.item != NONE)
            add_finding(
                profile, "serial", hottest.item, hottest.seconds * (1 - 1.0 / program->threads),
                "%s runs on one of its %u threads for %.0f%% of its time, so no number of "
                "threads can make it more than %.1f times faster. It computes alone longest in %s "
                "(%.0f%%): threading it could save up to %.2f s.",
                program->name, program->threads, 100 * program->serial_seconds / whole,
                whole / program->serial_seconds, name, 100 * share,
                hottest.seconds * (1 - 1.0 / program->threads));
    } else if (program->parallel_seconds >= HOT_FUNCTION_SHARE * whole) {
        share = program->parallel_seconds / whole;
        add_finding(
            profile, "serial", NONE, program->parallel_seconds * (1 - 1.0 / EXAMPLE_CORES),
            "%s spent %.0f%% of its time in OpenMP regions, but on one thread. If cores are "
            "free, raise OMP_NUM_THREADS: %d could make it up to %.1f times faster.",
            program->name, 100 * share, EXAMPLE_CORES, amdahl(share, EXAMPLE_CORES));
    } else if (share >= HOT_FUNCTION_SHARE) {
        /* The rest is known to no better than a sample. */
        double limit = whole / fmax(whole - hottest.seconds, profile->sample_seconds);
        add_finding(
            profile, "serial", hottest.item, hottest.seconds * (1 - 1.0 / EXAMPLE_CORES),
            "%s runs on one thread, %.0f%% of the time in %s. If cores are free, threading "
            "that could make it up to %.1f times faster on %d; on any number, or offloaded, "
            "at most %g times.",
            program->name, 100 * share, name, amdahl(share, EXAMPLE_CORES), EXAMPLE_CORES,
            ceil(10 * limit) / 10);
    }
}

void find_serial(struct profile *profile)
{
    struct tally functions = {0};
    /* Threads would not speed up one stream of data. */
    AUTO_FREE double *moving = io_seconds_by_frame(profile);
    VEC_EACH (frame, profile->frames) {
        double computing = frame->serial_seconds - moving[VEC_INDEX(profile->frames, frame)];
        if (computing > 0)
            tally_add(&functions, frame->program, frame->function, computing);
    }
    VEC_EACH (program, profile->programs) {
        uint32_t index = VEC_INDEX(profile->programs, program);
        double longest = 0;
        bool ranked = false;
        VEC_EACH (process, profile->processes) {
            longest = process->program == index ? fmax(longest, process->cpu_seconds) : longest;
            ranked = ranked || (process->program == index && process->rank > 0);
        }
        if (stands_out(profile, program->cpu_seconds, PROGRAM_SHARE) &&
            longest >= LEAST_SERIAL_SECONDS && main_thread_seconds(program) > 0 &&
            (program->threads > 1 || !ranked))
            add_serial(profile, program, tally_greatest(&functions, index));
    }
    tally_deinit(&functions);
}

/* Whether the busiest is further above the mean than sampling would put it. */
static bool is_uneven(const struct profile *profile, double longest, double mean)
{
    double gap = longest - mean;
    return gap >= IMBALANCE * longest && gap > 3 * sqrt(longest * profile->sample_seconds);
}

void find_omp_imbalance(struct profile *profile)
{
    VEC_EACH (region, profile->regions) {
        double gap = region->longest_seconds - region->mean_seconds;
        if (!is_uneven(profile, region->longest_seconds, region->mean_seconds) ||
            !stands_out(profile, gap * region->threads, IMBALANCE_SHARE))
            continue;
        const char *name = brief_name(profile, region->function);
        const char *place = region->file ? intern_format(&profile->strings, "%s (%s:%u)", name,
                                                         base_name(region->file), region->line)
                                         : name;
        add_finding(profile, "omp-imbalance", region->function, gap,
                    "In the parallel region of %s, the busiest of %u threads worked %.2f s and the "
                    "mean one %.2f s. Share the work out in smaller pieces, as with "
                    "schedule(dynamic). It could save up to %.2f s of wall time.",
                    place, region->threads, region->longest_seconds, region->mean_seconds, gap);
    }
}

void find_omp_spin(struct profile *profile)
{
    VEC_EACH (program, profile->programs) {
        double spinning = program->openmp_wait_seconds;
        if (spinning < SPIN_SHARE * program->cpu_seconds ||
            !stands_out(profile, spinning, SPIN_SHARE * PROGRAM_SHARE))
            continue;
        double queued = 0;
        VEC_EACH (process, profile->processes)
            if (process->program == VEC_INDEX(profile->programs, program))
                queued += process->runnable_seconds;
        const char *advice =
            queued >= CROWDED_SHARE * program->cpu_seconds
                ? intern_format(
                      &profile->strings,
                      "Its threads also queued %.2f s for a core, so there are more threads "
                      "than cores: lower OMP_NUM_THREADS, or set OMP_WAIT_POLICY=passive",
                      queued)
                : "Its regions are uneven, small or far between: make them fewer and larger, or "
                  "free "
                  "the cores with a lower OMP_NUM_THREADS";
        add_finding(
            profile, "omp-spin", NONE, spinning,
            "%s spent %.0f%% of its CPU time spinning in the OpenMP runtime. %s. It could save "
            "up to %.2f s of CPU time.",
            program->name, 100 * spinning / program->cpu_seconds, advice, spinning);
    }
}

static uint32_t most_uneven_function(const struct profile *profile)
{
    uint32_t found = NONE;
    double widest = 0;
    VEC_EACH (function, profile->functions) {
        double gap = function->over_ranks.maximum - function->over_ranks.mean;
        if (function->role == ROLE_USER && gap > widest) {
            widest = gap;
            found = VEC_INDEX(profile->functions, function);
        }
    }
    return found;
}

void find_mpi_imbalance(struct profile *profile)
{
    struct spread busy = {0};
    struct spread waiting = {0};
    int32_t busiest = 0;
    VEC_EACH (rank, profile->ranks) {
        double outside = rank->cpu_seconds + rank->wait_seconds - rank->mpi_seconds;
        busiest = outside > busy.maximum ? rank->rank : busiest;
        spread_add(&busy, outside);
        spread_add(&waiting, rank->mpi_seconds);
    }
    double gap = busy.maximum - busy.mean;
    if (busy.count < 2 || !is_uneven(profile, busy.maximum, busy.mean) ||
        !stands_out(profile, gap * busy.count, IMBALANCE_SHARE))
        return;
    uint32_t function = most_uneven_function(profile);
    const char *place = function == NONE
                            ? ""
                            : intern_format(&profile->strings, " They differ most in %s.",
                                            brief_name(profile, function));
    add_finding(profile, "mpi-imbalance", function, gap,
                "Outside MPI, rank %d was busy for %.2f s and the mean of %u ranks for %.2f s; the "
                "mean rank spent %.2f s inside MPI.%s Share the work out evenly, or hand it out on "
                "demand. It could save up to %.2f s of wall time.",
                busiest, busy.maximum, busy.count, busy.mean, waiting.mean, place, gap);
}
