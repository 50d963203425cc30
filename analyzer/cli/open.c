#include "cli/open.h"

#include "names/save.h"
#include "roofline/roofline.h"

static bool refuse_selection(const char *folder, const struct selection *selection,
                             struct error *error)
{
    AUTO_FREE char *rank = format_text(" of rank %d", selection->rank);
    AUTO_FREE char *thread = format_text(" with the thread %u", selection->thread);
    return fail(
        error, "%s: no process%s%s%s%s%s%s%s; 'sfprof report --format=threads' lists them", folder,
        selection->by_rank ? rank : "", selection->program ? " of the program " : "",
        selection->program ? selection->program : "", selection->flow ? " in the Flow " : "",
        selection->flow ? selection->flow : "", selection->thread ? thread : "",
        selection->by_time ? " in that stretch of time" : "");
}

static bool read_folders(struct recording *recording, const char *const *folders, size_t count,
                         struct error *error)
{
    if (!recording_add_folders(recording, folders, count, error))
        return false;
    bool skipped = false;
    VEC_EACH (record, recording->records)
        skipped |= record->skipped != NULL;
    if (recording->images.count == 0 && !skipped)
        return recording->damaged.count > 0
                   ? fail(error, "%s", recording->damaged.items[0])
                   : fail(error,
                          "%s: holds no recorded process; run 'sfprof record -o %s -- COMMAND'",
                          folders[0], folders[0]);
    return true;
}

bool profile_open(const char *const *folders, size_t count, const struct selection *selection,
                  struct profile *profile, struct error *error)
{
    bool whole = !divides_runs(selection) && !selection->by_time && !selection->flow;
    struct recording recording = {.pool = &profile->strings,
                                  .coarse = selection->coarse && whole,
                                  .with_times = selection->by_time || selection->with_activities};
    bool ok = read_folders(&recording, folders, count, error);
    if (ok) {
        struct store store;
        store_init(&store, &recording);
        /* A folder that cannot be written to is still reported. */
        struct error ignored;
        save_names(&store, &recording, true, &ignored);
        bool had_processes = recording.images.count > 0;
        profile_assemble(profile, &recording, &store, selection);
        add_roofline(profile, &recording, selection);
        ok = recording.images.count > 0 || !had_processes ||
             refuse_selection(folders[0], selection, error);
        store_deinit(&store);
    }
    recording_deinit(&recording);
    return ok;
}
