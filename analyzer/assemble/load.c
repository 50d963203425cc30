#include "assemble/load.h"

#include "assemble/assembly.h"

/* A source file that two builds saw differently matches neither's lines for certain. */
static void add_sources(struct profile *profile, const struct store *store, const bool *used)
{
    struct map index = {0};
    for (uint32_t i = 0; i < store->count; i++) {
        if (!used[i])
            continue;
        VEC_EACH (source, store->modules[i].sources) {
            uint32_t *slot = map_slot(&index, (uintptr_t)source->path, 0);
            if (*slot == NONE) {
                *slot = profile->sources.count;
                *VEC_PUSH(profile->sources) = *source;
            }
            struct source *held = &profile->sources.items[*slot];
            held->verified = held->verified && source->verified && held->crc == source->crc;
        }
    }
    map_deinit(&index);
}

static void assemble(struct profile *profile, const struct recording *recording,
                     const struct lineage *lineage, const struct store *store)
{
    AUTO_FREE bool *used = allocate(store->count, sizeof *used);
    VEC_EACH (image, recording->images)
        VEC_EACH (loaded, image->modules)
            used[loaded->module] = true;
    VEC_EACH (warning, store->warnings)
        if (used[warning->module])
            profile_warn(profile, "%s", warning->message);
    add_sources(profile, store, used);

    struct assembly assembly = {
        .profile = profile,
        .recording = recording,
        .lineage = lineage,
        .catalog = {.profile = profile, .recording = recording, .store = store},
        .stacks = {.catalog = &assembly.catalog},
    };
    add_processes(&assembly);
    add_calls(&assembly.catalog);
    add_runs(&assembly);
    add_totals(&assembly.catalog);
    settle_counts(&assembly.catalog, add_gaps(&assembly));
    add_flows(&assembly);
    add_families(profile);
    profile_tidy(profile);

    tally_deinit(&assembly.by_run);
    tally_deinit(&assembly.by_rank);
    map_deinit(&assembly.ranks);
    map_deinit(&assembly.waits);
    map_deinit(&assembly.instructions);
    stacks_deinit(&assembly.stacks);
    catalog_deinit(&assembly.catalog);
}

static bool refuse_selection(const char *folder, const struct selection *selection,
                             struct error *error)
{
    AUTO_FREE char *rank = format_text(" of rank %d", selection->rank);
    return fail(error, "%s: no process%s%s%s%s%s; 'sfprof report --format=threads' lists them",
                folder, selection->by_rank ? rank : "",
                selection->program ? " of the program " : "",
                selection->program ? selection->program : "",
                selection->flow ? " in the Flow " : "", selection->flow ? selection->flow : "");
}

static bool read_folders(struct recording *recording, const char *const *folders, size_t count,
                         struct profile *profile, struct error *error)
{
    for (size_t i = 0; i < count; i++)
        if (!recording_add_folder(recording, folders[i], error))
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
    VEC_EACH (message, recording->damaged)
        profile_warn(profile, "skipped %s", *message);
    return true;
}

bool profile_load(const char *const *folders, size_t count, const struct selection *selection,
                  struct profile *profile, struct error *error)
{
    struct recording recording = {.pool = &profile->strings};
    bool ok = read_folders(&recording, folders, count, profile, error);
    if (ok) {
        /* Before any selection: the binaries may be gone by the next report. */
        struct store store;
        store_init(&store, &recording);
        VEC_EACH (folder, recording.kept_folders)
            if (store_is_whole(&store))
                recording_drop_kept(&recording, *folder);
        bool had_processes = recording.images.count > 0;
        struct lineage lineage;
        lineage_init(&lineage, &recording, selection, profile);
        ok = recording.images.count > 0 || !had_processes ||
             refuse_selection(folders[0], selection, error);
        if (ok)
            assemble(profile, &recording, &lineage, &store);
        lineage_deinit(&lineage);
        store_deinit(&store);
    }
    recording_deinit(&recording);
    return ok;
}
