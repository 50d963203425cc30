/* The finding that a program leaves cores idle. */
#include "findings/kinds.h"

#include <math.h>

/* A program is looked at if it has this share of the CPU time. */
#define PROGRAM_SHARE 0.25
/* Threads are not worth adding to less. */
#define LEAST_SERIAL_SECONDS 0.25
/* Of a main thread's time: in one function with no threads, and outside regions with them. */
#define HOT_FUNCTION_SHARE 0.50
#define SERIAL_SHARE 0.25
/* split= copies the data, which slows a program that has more of its time in the kernel. */
#define LIGHT_SHARE 0.15
#define LEAST_IDLE_CORES 0.5
/* Of the elapsed time, or of the CPU time if that is less. */
#define LEAST_GAIN_SHARE 0.08

static double main_thread_seconds(const struct program *program)
{
    return program->serial_seconds + program->parallel_seconds;
}

/* Threading a function spreads its callees too. */
static double serial_seconds_under(const struct profile *profile, uint32_t program,
                                   uint32_t function)
{
    AUTO_FREE bool *under = allocate(profile->frames.count, sizeof *under);
    double time = 0;
    for (uint32_t i = 0; i < profile->frames.count; i++) {
        const struct frame *frame = &profile->frames.items[i];
        under[i] = frame->function == function || (frame->parent != NONE && under[frame->parent]);
        time += under[i] && frame->program == program ? frame->serial_seconds : 0;
    }
    return time;
}

/* Amdahl's bound in a sentence after a space, or "" if the rest is within the noise of sampling. */
static const char *limit_note(struct profile *profile, double whole, double rest)
{
    double least = rest - 2 * sqrt(fmax(rest, 0) * profile->sample_seconds);
    if (!stands_out(profile, least, 0))
        return "";
    return intern_format(
        &profile->strings,
        " On any number of cores, or offloaded, that makes it at most %g times faster.",
        ceil(10 * whole / least) / 10);
}

/* Fills `saving`, and gives whether it is worth a finding. */
static bool share_out(const struct profile *profile, uint32_t program, double time,
                      struct tally *saving)
{
    tally_add(saving, SAVED_BY_SHARING, program, time * (1 - 1.0 / profile->machine.cores));
    double gain = elapsed_gain(profile, saving);
    return gain >= LEAST_GAIN_SHARE * fmin(profile->elapsed_seconds, profile->sum[METRIC_CPU]);
}

static void add_serial(struct profile *profile, uint32_t index, struct sum hottest)
{
    const struct program *program = &profile->programs.items[index];
    double whole = main_thread_seconds(program);
    AUTO_TALLY saving = {0};
    if (program->threads <= 1 && program->parallel_seconds >= HOT_FUNCTION_SHARE * whole) {
        const char *setting =
            intern_format(&profile->strings, "OMP_NUM_THREADS=%u", profile->machine.cores);
        if (share_out(profile, index, program->parallel_seconds, &saving))
            offer_variables(profile,
                            add_finding(profile, "serial", NONE, &saving,
                                        "%s spent %.0f%% of its time in OpenMP regions, but on one "
                                        "thread, while cores were idle. Set %s.",
                                        program->name, 100 * program->parallel_seconds / whole,
                                        setting),
                            setting);
        return;
    }
    bool stands_alone = program->threads > 1 ? program->parallel_seconds > 0 &&
                                                   program->serial_seconds >= SERIAL_SHARE * whole
                                             : hottest.seconds >= HOT_FUNCTION_SHARE * whole;
    if (hottest.item == NONE || !stands_alone)
        return;
    double time = serial_seconds_under(profile, index, hottest.item);
    if (!share_out(profile, index, time, &saving))
        return;
    const char *evidence =
        program->threads > 1
            ? intern_format(&profile->strings, "one of its %u threads for %.0f%% of its time",
                            program->threads, 100 * program->serial_seconds / whole)
            : intern_format(&profile->strings, "one of %u cores", profile->machine.cores);
    if (is_installed(profile, index) && program->threads <= 1) {
        const struct process *busiest = busiest_process(profile, index);
        if (busiest->system_seconds > LIGHT_SHARE * busiest->cpu_seconds)
            return;
        /* Cutting the data shares out the whole program. */
        share_out(profile, index, whole - time, &saving);
        offer_tuning(
            profile, index,
            add_finding(
                profile, "serial", hottest.item, &saving,
                "%s runs on %s, %.0f%% of the time under %s. If it treats traces or shots one by "
                "one, cut its Flow with split=; or run other Flows beside it with -j.",
                program->name, evidence, 100 * time / whole, brief_name(profile, hottest.item)));
        return;
    }
    add_finding(profile, "serial", hottest.item, &saving,
                "%s runs on %s, and computes alone for %.0f%% of the time under %s. If that has "
                "independent iterations, thread it with %s.%s%s",
                program->name, evidence, 100 * time / whole, brief_name(profile, hottest.item),
                dialect_of(profile, hottest.item)->parallel,
                limit_note(profile, whole, whole - time), edit_note(profile, hottest.item));
}

void find_serial(struct profile *profile)
{
    if (profile->machine.cores < 2)
        return;
    AUTO_TALLY functions = {0};
    /* Threads would not speed up one stream of data, and page faults have their own cure. */
    AUTO_FREE double *moving = io_seconds_by_frame(profile);
    AUTO_FREE double *paging = paging_seconds_by_frame(profile);
    for (uint32_t i = 0; i < profile->frames.count; i++) {
        const struct frame *frame = &profile->frames.items[i];
        double computing = frame->serial_seconds - moving[i] - paging[i];
        if (computing > 0)
            tally_add(&functions, frame->program, frame->function, computing);
    }
    VEC_EACH (program, profile->programs) {
        uint32_t index = VEC_INDEX(profile->programs, program);
        if (!stands_out(profile, program->cpu_seconds, PROGRAM_SHARE))
            continue;
        bool ranked = false;
        VEC_EACH (process, profile->processes)
            ranked = ranked || (process->program == index && process->rank > 0);
        const struct process *busiest = busiest_process(profile, index);
        if (busiest && busiest->cpu_seconds >= LEAST_SERIAL_SECONDS &&
            main_thread_seconds(program) > 0 && (program->threads > 1 || !ranked) &&
            profile->machine.cores - 1 - threads_beside(profile, busiest) >= LEAST_IDLE_CORES)
            add_serial(profile, index, tally_greatest(&functions, index));
    }
}
