/* Says what a recording lacks. */
#include "assemble/assembly.h"

#include <inttypes.h>

static void warn_of_image(struct profile *profile, const struct image *image)
{
    static const struct {
        enum sfp_gap gap;
        const char *text;
    } gaps[] = {
        {SFP_GAP_CALLS, "some calls could not be recorded, so its counts are lower bounds"},
        {SFP_GAP_SPACE,
         "its file could not grow (is the disk full?), so stacks and calls are missing"},
        {SFP_GAP_STALE, "its file is a copy from before its end (it is running, was killed, or the "
                        "disk was full), so the latest stacks and calls are missing"},
        {SFP_GAP_HEAP, "memory ran short, so some of its blocks are missing from the allocations"},
        {SFP_GAP_TIMER, "a thread got no timer (see ulimit -i), so its time is " MARK_UNSAMPLED},
        {SFP_GAP_SIGNAL, "it blocked or took the sampling signal, so some time is " MARK_UNSAMPLED},
        {SFP_GAP_WAITS, "waiting was not measured for all of its run: /proc is restricted (Yama, "
                        "hidepid), or the limit on processes is near (see ulimit -u)"},
    };
    for (size_t i = 0; i < COUNT_OF(gaps); i++)
        if (image->header.gaps & gaps[i].gap)
            profile_warn(profile, "%s: %s", base_name(image->program), gaps[i].text);
    if (image->unread_python)
        profile_warn(profile,
                     "Python %s shows as native frames: sfprof reads those of CPython 3.6 to 3.14, "
                     "unless it is a debug or free-threaded build, or linked into another program",
                     image->unread_python);
    profile->waits_missing |= (image->header.gaps & (SFP_GAP_WAITS | SFP_GAP_WAITS_OFF)) != 0;
}

/* Gives whether a command ended, and could not write that it had. */
static bool warn_of_endings(struct assembly *assembly)
{
    struct profile *profile = assembly->profile;
    const struct record *records = assembly->recording->records.items;
    enum { ENDED = 1, RUNNING = 2 };
    AUTO_FREE uint8_t *seen = allocate(assembly->recording->records.count, sizeof *seen);
    uint32_t incomplete = 0;
    for (uint32_t i = 0; i < profile->processes.count; i++) {
        uint32_t record = assembly->lineage->ancestry[i].record;
        bool complete = profile->processes.items[i].complete;
        /* In a command that succeeds, a signal is a normal end, as for `... | window n2=1`. */
        incomplete += !complete && (record == NONE || records[record].status != 0);
        if (record != NONE)
            seen[record] |= complete ? ENDED : RUNNING;
    }
    if (incomplete > 0)
        profile_warn(profile, "%u process%s still running or killed: the figures are those so far",
                     incomplete, incomplete == 1 ? " is" : "es are");
    for (uint32_t i = 0; i < assembly->recording->records.count; i++)
        if (seen[i] == ENDED && records[i].status < 0 && assembly->lineage->whole_runs) {
            profile_warn(profile, "the end of a command was not recorded (was the disk full?), so "
                                  "processes may be missing");
            return true;
        }
    return false;
}

/* A launcher need not pass the environment on to other hosts. */
static void warn_of_missing_ranks(struct assembly *assembly)
{
    struct map seen = {0}; /* a job gives the number of its ranks that are here */
    VEC_EACH (image, assembly->recording->images) {
        uint64_t rank = (uint32_t)image->header.rank;
        if (image->job == NULL || map_get(&seen, (uintptr_t)image->job, rank + 1) != NONE)
            continue;
        *map_slot(&seen, (uintptr_t)image->job, rank + 1) = 0;
        uint32_t *count = map_slot(&seen, (uintptr_t)image->job, 0);
        *count = *count == NONE ? 1 : *count + 1;
    }
    VEC_EACH (image, assembly->recording->images) {
        uint32_t count = map_get(&seen, (uintptr_t)image->job, 0);
        if (image->job && count < image->ranks) {
            profile_warn(assembly->profile,
                         "only %u of an MPI job's %u ranks are recorded, and the figures are "
                         "theirs; for ranks on other hosts, have the launcher pass on "
                         "LD_PRELOAD, " SFP_ENV_FOLDER " and " SFP_ENV_RECORD
                         ", or start 'sfprof record' under it",
                         count, image->ranks);
            *map_slot(&seen, (uintptr_t)image->job, 0) = NONE;
        }
    }
    map_deinit(&seen);
}

bool add_gaps(struct assembly *assembly)
{
    const struct recording *recording = assembly->recording;
    struct profile *profile = assembly->profile;
    VEC_EACH (record, recording->records)
        if (record->skipped && record->flow)
            profile_warn(profile,
                         "the Flow for %s is finished and was not run again to be recorded: %s",
                         record->flow, record->skipped);
    VEC_EACH (image, recording->images) {
        warn_of_image(profile, image);
        if (!image->timed && recording->with_times)
            profile_warn(profile, "the recording is from before sfprof kept a time axis, so each "
                                  "process's time is taken as even over its life");
    }
    if (assembly->lineage->whole_runs)
        warn_of_missing_ranks(assembly);
    if (profile->lost_samples > 0)
        profile_warn(profile, "%" PRIu64 " samples were lost; their time is " MARK_UNSAMPLED,
                     profile->lost_samples);
    return warn_of_endings(assembly) || recording->unread_images > 0;
}
