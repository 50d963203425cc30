/* Findings about input and output, placed on the user's calling line. */
#include "findings/calls.h"
#include "findings/kinds.h"
#include "model/libraries.h"

#define IO_SHARE 0.30
#define FORMATTED_SHARE 0.20
/* A line's input and output is formatted if this share of its time is in converting numbers. */
#define CONVERTING_SHARE 0.03
/* Blocked time is not sampled by the CPU's clock, so it has a floor of its own. */
#define LEAST_IO_SECONDS 0.1

/* Time sampled in these is the kernel's, moving data through the page cache or a pipe. */
static bool is_io_call(const struct function *function)
{
    static const char *const calls[] = {"read",  "write",     "pread", "pwrite", "lseek", "llseek",
                                        "fsync", "fdatasync", "open",  "close",  NULL};
    const char *name = function->name + strspn(function->name, "_");
    return is_glibc(function->module) && starts_with_any(name, calls);
}

static bool converts_text(const struct function *function)
{
    static const char *const parts[] = {"printf",
                                        "scanf",
                                        "strtod",
                                        "strtof",
                                        "strtol",
                                        "atof",
                                        "_M_insert<",
                                        "_M_extract<",
                                        "std::num_put",
                                        "std::num_get",
                                        "stream::operator<<(",
                                        "stream::operator>>(",
                                        NULL};
    for (const char *const *part = parts; function->role == ROLE_LIBRARY && *part; part++)
        if (strstr(function->name, *part))
            return true;
    return false;
}

static bool is_fortran_io(const struct function *function)
{
    static const char *const names[] = {"_gfortran_st_", "_gfortran_transfer_", "for_write_",
                                        "for_read_", NULL};
    return starts_with_any(function->name, names);
}

static bool may_format(const struct function *function)
{
    return converts_text(function) || is_fortran_io(function);
}

static bool is_any_io(const struct function *function)
{
    return is_io_call(function) || may_format(function);
}

double *io_seconds_by_frame(const struct profile *profile)
{
    double *seconds = allocate(profile->frames.count, sizeof *seconds);
    AUTO_CALLS calls = find_calls(profile, is_any_io);
    VEC_EACH (sum, calls.saving.sums)
        seconds[calls.caller[sum->item]] += sum->seconds;
    return seconds;
}

void find_formatted_io(struct profile *profile)
{
    AUTO_CALLS calls = find_calls(profile, may_format);
    if (!stands_out(profile, calls.seconds, FORMATTED_SHARE))
        return;
    /* Fortran's unformatted statements make the same calls, but convert nothing under them. */
    AUTO_CALLS conversions = find_calls(profile, converts_text);
    AUTO_TALLY whole = {0};
    AUTO_TALLY converting = {0};
    VEC_EACH (sum, calls.saving.sums) {
        const struct frame *caller = &profile->frames.items[calls.caller[sum->item]];
        tally_add(&whole, caller->function, caller->line, sum->seconds);
        if (conversions.outermost[sum->item] != NONE)
            tally_add(&converting, caller->function, caller->line, sum->seconds);
    }
    AUTO_TALLY places = {0};
    AUTO_TALLY saving = {0};
    VEC_EACH (sum, calls.saving.sums) {
        const struct frame *caller = &profile->frames.items[calls.caller[sum->item]];
        if (tally_get(&converting, caller->function, caller->line) <
            CONVERTING_SHARE * tally_get(&whole, caller->function, caller->line))
            continue;
        tally_add(&places, caller->function, caller->line, sum->seconds);
        tally_add(&saving, SAVED_IN_FRAME, sum->item, sum->seconds);
    }
    double time = tally_total(&places);
    struct sum most = tally_greatest(&places, NONE);
    if (!stands_out(profile, time, FORMATTED_SHARE))
        return;
    const char *advice =
        strcmp(profile->functions.items[most.group].name, "sf_warning") == 0
            ? "These are messages of progress: turn them off, as most programs do with verb=n"
        : is_installed(profile, program_of(profile, most.group))
            ? "Keep the data binary between programs, as RSF's native form is, and convert only "
              "what must be read"
            : intern_format(&profile->strings, "Keep the data binary, with %s; or print less",
                            dialect_of(profile, most.group)->binary);
    add_finding(profile, "formatted-io", most.group, &saving,
                "%.0f%% of the CPU time goes to writing or reading numbers as text, most of it "
                "under %s. %s.",
                cpu_percent(profile, time), place_name(profile, most.group, most.item), advice);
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
    AUTO_TALLY places = {0};
    double whole = profile->sum[METRIC_CPU];
    VEC_EACH (wait, profile->waits) {
        bool io = waits_for_io(profile, wait->kind);
        if (io)
            tally_add(&places, wait->function, wait->line, wait->seconds);
        if (io || wait->kind == WAIT_SLEEP)
            whole += wait->seconds;
    }
    double blocked = tally_total(&places);
    AUTO_CALLS calls = find_calls(profile, is_io_call);
    /* Writing that printf does has the finding above. */
    AUTO_CALLS conversions = find_calls(profile, converts_text);
    VEC_EACH (sum, calls.saving.sums)
        sum->seconds = conversions.outermost[sum->item] == NONE ? sum->seconds : 0;
    double time = blocked + tally_total(&calls.saving);
    if (time < IO_SHARE * whole || time < LEAST_IO_SECONDS)
        return;
    VEC_EACH (sum, calls.saving.sums) {
        const struct frame *caller = &profile->frames.items[calls.caller[sum->item]];
        tally_add(&places, caller->function, caller->line, sum->seconds);
    }
    VEC_EACH (process, profile->processes)
        for (enum wait_kind kind = 0; kind < WAIT_KINDS; kind++)
            if (waits_for_io(profile, kind))
                tally_add(&calls.saving, SAVED_WAITING, VEC_INDEX(profile->processes, process),
                          process->waits[kind]);
    struct sum most = tally_greatest(&places, NONE);
    add_finding(
        profile, "io-bound", most.group, &calls.saving,
        "%.0f%% of the time goes to input and output (%.2f s blocked, %.2f s in the kernel), "
        "most of it under %s. Move less data%s.",
        100 * time / whole, blocked, time - blocked, place_name(profile, most.group, most.item),
        2 * blocked > time ? ", or use a faster source, such as a DATAPATH on a local disk"
                           : ": window it, or pipe it between programs in place of a file. Larger "
                             "blocks help if they are now under a few kilobytes");
}
