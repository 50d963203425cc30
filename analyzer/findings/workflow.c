/* Findings about how the work is cut into processes and files. */
#include "findings/kinds.h"
#include "model/programs.h"

#include <math.h>

/* A process with less CPU time than this spends much of it starting. */
#define SHORT_SECONDS 0.01
#define SHORT_SHARE 0.30
enum { MANY_PROCESSES = 100 };

#define LARGE_BYTES 64e6
/* Of the wall time of all Flows: in the kernel and on the disk, in the files' writers and readers.
 */
#define INTERMEDIATE_SHARE 0.10

/* A Flow of nothing but short processes also spends its time between them. */
static void add_short_flows(const struct profile *profile, struct tally *saving)
{
    AUTO_FREE bool *has_long = allocate(profile->flows.count, sizeof *has_long);
    VEC_EACH (process, profile->processes)
        if (process->flow != NONE)
            has_long[process->flow] |= process->cpu_seconds >= SHORT_SECONDS;
    VEC_EACH (flow, profile->flows)
        if (!has_long[VEC_INDEX(profile->flows, flow)] && flow->stages.count > 0)
            tally_add(saving, SAVED_AROUND, flow->stages.items[0].process,
                      fmax(flow->wall_seconds - flow->cpu_seconds, 0));
}

static double work_seconds(const struct profile *profile)
{
    double whole = 0;
    VEC_EACH (flow, profile->flows)
        whole += flow->work.seconds;
    return whole;
}

/* Whether -j would find enough Flows to run side by side. */
static bool could_use_jobs(const struct profile *profile)
{
    return can_tune(profile) && 2 * profile->build.jobs <= profile->machine.cores &&
           2 * profile->build.critical_seconds < work_seconds(profile);
}

void find_short_processes(struct profile *profile)
{
    AUTO_TALLY saving = {0};
    AUTO_TALLY programs = {0};
    VEC_EACH (process, profile->processes) {
        if (process->cpu_seconds >= SHORT_SECONDS)
            continue;
        tally_add(&saving, SAVED_IN_PROCESS, VEC_INDEX(profile->processes, process),
                  process->cpu_seconds);
        if (!is_launcher(profile->programs.items[process->program].name))
            tally_add(&programs, 0, process->program, 1);
    }
    double time = tally_total(&saving);
    double count = tally_total(&programs);
    if (count < MANY_PROCESSES || !stands_out(profile, time, SHORT_SHARE))
        return;
    add_short_flows(profile, &saving);
    struct sum most = tally_greatest(&programs, 0);
    const char *advice =
        could_use_jobs(profile)
            ? "Run the Flows side by side with -j; or give each more to do, by joining the small "
              "inputs along a new axis"
        : profile->flows.count * 10.0 >= count
            ? "Give each Flow more to do: join the small inputs along a new axis, and process them "
              "at once"
            : "Give each run more to do, by moving the loop into the program";
    struct finding *finding = add_finding(
        profile, "short-processes", NONE, &saving,
        "%.0f runs of programs took under %.0f ms each, %.0f of them of %s. With their shells and "
        "the cost of recording them, they are %.0f%% of the CPU time. %s.",
        count, 1e3 * SHORT_SECONDS, most.seconds, profile->programs.items[most.item].name,
        cpu_percent(profile, time), advice);
    if (could_use_jobs(profile))
        offer_tuning(profile, NONE, finding);
}

/* Whether a command takes a file as its standard input, which is all that a pipe can stand for. */
static bool reads_as_input(const char *command, const char *target)
{
    const char *sign = command ? strchr(command, '<') : NULL;
    if (sign == NULL)
        return false;
    const char *name = sign + 1 + strspn(sign + 1, " \"'");
    return starts_with(name, target) && strchr(" \"'", name[strlen(target)]) &&
           !strstr(name + 1, target);
}

/* A stage's time in the kernel and on the disk. */
static double transfer_seconds(const struct profile *profile, const struct stage *stage)
{
    return profile->processes.items[stage->process].system_seconds + stage->waits[WAIT_DISK];
}

/* The file of a Flow that only `reader` needs, if it is large and is read once from end to end. */
static bool could_pipe(const struct flow *writer, const struct flow *reader)
{
    if (writer->stages.count == 0 || reader->stages.count == 0)
        return false;
    double written = (double)writer->stages.items[writer->stages.count - 1].written_bytes;
    double read = (double)reader->stages.items[0].read_bytes;
    return written >= LARGE_BYTES && read >= 0.9 * written && read < 1.5 * written &&
           reads_as_input(reader->command, writer->target);
}

void find_large_intermediates(struct profile *profile)
{
    const struct flow *flows = profile->flows.items;
    AUTO_FREE uint32_t *readers = allocate(profile->flows.count, sizeof *readers);
    VEC_EACH (flow, profile->flows)
        VEC_EACH (need, flow->needs)
            readers[*need]++;
    AUTO_TALLY saving = {0};
    AUTO_TALLY transfers = {0};
    AUTO_TALLY stages = {0}; /* one in the middle of a chain both reads and writes */
    double bytes = 0;
    VEC_EACH (reader, profile->flows)
        VEC_EACH (need, reader->needs) {
            const struct flow *writer = &flows[*need];
            if (readers[*need] != 1 || !could_pipe(writer, reader))
                continue;
            const struct stage *ends[] = {&writer->stages.items[writer->stages.count - 1],
                                          reader->stages.items};
            for (size_t i = 0; i < COUNT_OF(ends); i++) {
                double time =
                    transfer_seconds(profile, ends[i]) - tally_get(&stages, 0, ends[i]->process);
                tally_add(&stages, 0, ends[i]->process, time);
                tally_add(&transfers, *need, VEC_INDEX(profile->flows, reader), time);
                tally_add(&saving, SAVED_AROUND, ends[i]->process, time);
            }
            /* In a pipe the two also run side by side. */
            if (profile->machine.cores != 1)
                tally_add(&saving, SAVED_AROUND,
                          ends[writer->wall_seconds > reader->wall_seconds]->process,
                          fmin(writer->work.seconds, reader->work.seconds));
            bytes += (double)ends[0]->written_bytes;
        }
    double time = tally_total(&transfers);
    if (!stands_out(profile, time, 0) || time < INTERMEDIATE_SHARE * work_seconds(profile))
        return;
    struct sum most = tally_greatest(&transfers, NONE);
    add_finding(
        profile, "large-intermediate", NONE, &saving,
        "%.0f MB in %u file%s written once and read once, by programs that spent %.2f s in the "
        "kernel and on the disk. Unless you want to keep %s, join its Flow to that of %s with a "
        "pipe. That frees the disk space, but a pipe copies the data too, so measure it.",
        bytes / 1e6, transfers.sums.count, transfers.sums.count > 1 ? "s are" : " is", time,
        flows[most.group].target, flows[most.item].target);
}
