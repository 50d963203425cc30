/* Findings about threads and ranks that do no work. */
#include "findings/kinds.h"
#include "model/libraries.h"

#include <math.h>

/* Of the busiest thread or rank, and of the whole run. */
#define IMBALANCE 0.20
#define IMBALANCE_SHARE 0.10
/* Of a program's CPU time, and of all. */
#define SPIN_SHARE 0.25
#define LEAST_SPIN_SHARE 0.0625
#define BLAS_SPIN_SHARE 0.15
#define CROWDED_PROGRAM_SHARE 0.25
/* Time queued for a core, as a share of CPU time, that shows too many threads. */
#define CROWDED_SHARE 0.25
/* Threads that ran or queued, on average, for each core. */
#define OVERSUBSCRIPTION 1.4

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
        AUTO_TALLY saving = {0};
        tally_add(&saving, SAVED_BY_SHARING, program_of(profile, region->function), gap);
        add_finding(profile, "omp-imbalance", region->function, &saving,
                    "In the parallel region of %s, the busiest of %u threads worked %.2f s and the "
                    "mean one %.2f s. Share the work out in smaller pieces, as with "
                    "schedule(dynamic).%s",
                    place, region->threads, region->longest_seconds, region->mean_seconds,
                    edit_note(profile, region->function));
    }
}

/* What the threads of one program did besides work. */
struct idleness {
    double queued_seconds;
    double spin_seconds; /* in OpenMP and in OpenBLAS */
    double system_seconds;
};

static struct idleness sum_idleness(const struct profile *profile, uint32_t program)
{
    struct idleness sum = {0};
    VEC_EACH (process, profile->processes)
        if (process->program == program) {
            sum.queued_seconds += process->runnable_seconds;
            sum.spin_seconds += process->teamwork.spin_seconds;
            sum.system_seconds += process->system_seconds;
        }
    return sum;
}

static bool add_oversubscribed(struct profile *profile, uint32_t index, const struct idleness *idle)
{
    const struct program *program = &profile->programs.items[index];
    uint32_t cores = profile->machine.cores;
    const struct process *busiest = busiest_process(profile, index);
    if (cores == 0 || profile->machines_differ || program->threads < 2 || !busiest ||
        !(busiest->wall_seconds > 0) ||
        idle->queued_seconds < CROWDED_SHARE * program->cpu_seconds ||
        !stands_out(profile, program->cpu_seconds, CROWDED_PROGRAM_SHARE))
        return false;
    double demand = threads_beside(profile, busiest) +
                    (busiest->cpu_seconds + busiest->runnable_seconds) / busiest->wall_seconds;
    if (demand < OVERSUBSCRIPTION * cores)
        return false;
    double fitting = fmin(fmax(floor(program->threads * cores / demand), 1), cores);
    const char *setting = intern_format(&profile->strings, "OMP_NUM_THREADS=%.0f", fitting);
    AUTO_TALLY saving = {0};
    tally_add(&saving, SAVED_SPINNING, index,
              fmin(idle->spin_seconds + idle->system_seconds, program->cpu_seconds));
    offer_tuning(
        profile, NONE,
        add_finding(
            profile, "oversubscribed", NONE, &saving,
            "While %s ran on %u threads, %.1f threads on average wanted %u core%s. Its own queued "
            "for %.2f s and spun for %.2f s. Run fewer threads, as with %s, or fewer programs at "
            "once.",
            program->name, program->threads, demand, cores, cores > 1 ? "s" : "",
            idle->queued_seconds, idle->spin_seconds, setting));
    return true;
}

static void add_omp_spin(struct profile *profile, uint32_t index, const struct idleness *idle)
{
    const struct program *program = &profile->programs.items[index];
    double spinning = program->openmp_wait_seconds;
    if (spinning < SPIN_SHARE * program->cpu_seconds ||
        !stands_out(profile, spinning, LEAST_SPIN_SHARE))
        return;
    bool crowded = idle->queued_seconds >= CROWDED_SHARE * program->cpu_seconds;
    const char *advice =
        crowded ? intern_format(
                      &profile->strings,
                      "Its threads also queued %.2f s for a core, so there are more threads "
                      "than free cores: lower OMP_NUM_THREADS, or set OMP_WAIT_POLICY=passive",
                      idle->queued_seconds)
        : is_installed(profile, index)
            ? "It has too little work for its threads: free the cores with a lower OMP_NUM_THREADS"
            : "Its regions are uneven, small or far between: make them fewer and larger, or "
              "free the cores with a lower OMP_NUM_THREADS";
    AUTO_TALLY saving = {0};
    tally_add(&saving, SAVED_SPINNING, index, spinning);
    /* Had the work been even, the threads would have shared this time out. */
    tally_add(&saving, SAVED_BY_SHARING, index, spinning / fmax(program->threads, 1));
    offer_tuning(profile, NONE,
                 add_finding(profile, "omp-spin", NONE, &saving,
                             "%s spent %.0f%% of its CPU time spinning in the OpenMP runtime. %s.",
                             program->name, 100 * spinning / program->cpu_seconds, advice));
}

/* OpenBLAS starts its threads as it loads, so they spin in programs that never call it too. */
static void add_blas_spin(struct profile *profile)
{
    AUTO_FREE bool *has_pool = allocate(profile->programs.count, sizeof *has_pool);
    VEC_EACH (frame, profile->frames)
        has_pool[frame->program] |= is_openblas(profile->functions.items[frame->function].module);
    AUTO_TALLY saving = {0};
    VEC_EACH (process, profile->processes) {
        double spinning = process->teamwork.spin_seconds;
        VEC_EACH (thread, process->threads)
            spinning -= thread->openmp_wait_seconds;
        if (has_pool[process->program] && spinning > 0)
            tally_add(&saving, SAVED_SPINNING, process->program, spinning);
    }
    double time = tally_total(&saving);
    if (!stands_out(profile, time, BLAS_SPIN_SHARE))
        return;
    struct finding *finding = add_finding(
        profile, "blas-spin", NONE, &saving,
        "%.0f%% of the CPU time is that of OpenBLAS's idle threads, which spin between calls, "
        "most of it in %s. Set OPENBLAS_NUM_THREADS=1; or, if large products need the threads, "
        "OPENBLAS_THREAD_TIMEOUT=4.",
        cpu_percent(profile, time),
        profile->programs.items[tally_greatest(&saving, NONE).item].name);
    offer_variables(profile, finding, "OPENBLAS_NUM_THREADS=1");
}

void find_idle_threads(struct profile *profile)
{
    for (uint32_t i = 0; i < profile->programs.count; i++) {
        if (!stands_out(profile, profile->programs.items[i].cpu_seconds, LEAST_SPIN_SHARE))
            continue;
        struct idleness idle = sum_idleness(profile, i);
        if (!add_oversubscribed(profile, i, &idle))
            add_omp_spin(profile, i, &idle);
    }
    add_blas_spin(profile);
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
    AUTO_TALLY saving = {0};
    VEC_EACH (process, profile->processes)
        if (process->rank == busiest)
            tally_add(&saving, SAVED_AROUND, VEC_INDEX(profile->processes, process),
                      gap * (process->cpu_seconds + process->wait_seconds - process->mpi_seconds) /
                          busy.maximum);
    add_finding(profile, "mpi-imbalance", function, &saving,
                "Outside MPI, rank %d was busy for %.2f s and the mean of %u ranks for %.2f s; the "
                "mean rank spent %.2f s inside MPI.%s Share the work out evenly, or hand it out on "
                "demand.",
                busiest, busy.maximum, busy.count, busy.mean, waiting.mean, place);
}
