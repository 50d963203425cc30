#include "assemble/assemble.h"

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

void profile_assemble(struct profile *profile, struct recording *recording,
                      const struct store *store, const struct selection *selection)
{
    VEC_EACH (message, recording->damaged)
        profile_warn(profile, "skipped %s", *message);
    struct lineage lineage;
    lineage_init(&lineage, recording, selection, profile);
    AUTO_FREE bool *used = allocate(store->count, sizeof *used);
    VEC_EACH (image, recording->images)
        VEC_EACH (loaded, image->modules)
            used[loaded->module] = true;
    VEC_EACH (warning, store->warnings)
        if (warning->module == NONE || used[warning->module])
            profile_warn(profile, "%s", warning->message);
    add_sources(profile, store, used);
    /* The graph is of whole Flows, and of all of them. */
    if (lineage.whole_runs && !selection->flow && !selection->by_time) {
        profile->build = recording->build;
        recording->build = (struct build){0};
    }

    AUTO_FREE uint8_t *stretches = stretches_of_branches(recording);
    AUTO_FREE uint64_t *by_pair = allocate(recording->call_pairs.count, sizeof *by_pair);
    AUTO_FREE uint64_t *by_process = allocate(recording->images.count, sizeof *by_process);
    struct assembly assembly = {
        .calls_by_pair = by_pair,
        .calls_by_process = by_process,
        .stretches = stretches,
        .profile = profile,
        .recording = recording,
        .selection = selection,
        .lineage = &lineage,
        .catalog = {.profile = profile, .recording = recording, .store = store},
    };
    stacks_init(&assembly.stacks, &assembly.catalog);
    add_processes(&assembly, recording);
    sum_exchanges(&assembly);
    add_rank_groups(&assembly);
    add_calls(&assembly.catalog, by_pair);
    add_runs(&assembly);
    VEC_FREE(assembly.by_run);
    add_totals(&assembly.catalog);
    add_allocations(profile);
    settle_counts(&assembly.catalog, add_gaps(&assembly));
    add_flows(&assembly);
    add_overlap(&assembly);
    add_work(&assembly);
    add_graph(profile);
    add_families(profile);
    profile_tidy(profile);

    tables_deinit(&assembly.tables);
    tally_deinit(&assembly.by_rank);
    map_deinit(&assembly.ranks);
    map_deinit(&assembly.waits);
    map_deinit(&assembly.instructions);
    map_deinit(&assembly.sighted);
    stacks_deinit(&assembly.stacks);
    catalog_deinit(&assembly.catalog);
    lineage_deinit(&lineage);
}
