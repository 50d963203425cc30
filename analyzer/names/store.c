#include "names/store.h"

#include "model/libraries.h"
#include "names/builds.h"
#include "names/needs.h"
#include "names/python.h"
#include "names/resolve.h"

struct loader {
    struct store *store;
    const struct recording *recording;
    struct names_folders folders;
    struct needs needs;
    struct map unsaved_index; /* by module and folder; groups by NONE and folder */
    struct map imports;       /* the names that newly resolved code calls */
};

static bool covers(const struct names *names, const offsets *wanted)
{
    VEC_EACH (offset, *wanted)
        if (!names_site(names, *offset))
            return false;
    return true;
}

static int ascending(const void *left, const void *right)
{
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* Reads the names in a need's own folder, and finds whether they are enough. Unless it is the
 * module's only need, the store may hold other folders' names too, and cannot tell that. */
static void take_own(struct loader *loader, struct need *need, bool only)
{
    struct names_folders *folders = &loader->folders;
    const struct names *names = &loader->store->modules[need->module];
    need->lacking =
        !only && !covers(names_folders_held(folders, need->folder, need->module), &need->wanted);
    if (only || need->lacking || !covers(names, &need->wanted))
        names_folders_take(folders, need->folder, need->module, &need->read);
    if (only)
        need->lacking = !covers(names, &need->wanted);
}

static void note_unsaved(struct loader *loader, struct need *need)
{
    struct store *store = loader->store;
    struct names_folder *folder = &loader->folders.all.items[need->folder];
    if (!map_add(&loader->unsaved_index, need->module, need->folder))
        return;
    if (folder->path) {
        *VEC_PUSH(store->unsaved) = (struct unsaved){need->module, folder->path, need->read};
        need->read = (paths){0};
        return;
    }
    uint32_t *slot = map_slot(&loader->unsaved_index, NONE, need->folder);
    if (*slot == NONE) {
        *slot = store->unsaved_groups.count;
        VEC_PUSH(store->unsaved_groups)->folders = folder->members;
        folder->members = (paths){0};
    }
    *VEC_PUSH(store->unsaved_groups.items[*slot].modules) = need->module;
}

/* What the names still lack, in order. */
static offsets find_missing(const struct need *first, const struct need *end,
                            const struct names *names)
{
    offsets missing = {0};
    for (const struct need *need = first; need < end; need++)
        VEC_EACH (offset, need->wanted)
            if (!names_site(names, *offset))
                *VEC_PUSH(missing) = *offset;
    VEC_SORT(missing, ascending);
    return missing;
}

static void add_unknown(struct loader *loader, uint32_t index, const offsets *missing,
                        const struct error *cause)
{
    const struct module *module = &loader->recording->modules.items[index];
    struct names *names = &loader->store->modules[index];
    uint32_t known = names->sites.count;
    if (known == 0)
        names->library = !module->program;
    VEC_EACH (offset, *missing)
        names_add_unknown(names, module->name, *offset);
    const char *message = intern_format(
        loader->recording->pool,
        "%s, and its names were not stored, so %u addresses show as %s+offset; restore that build",
        cause->message, names->sites.count - known, module->name);
    *VEC_PUSH(loader->store->warnings) = (struct store_warning){index, message, false};
    *VEC_PUSH(loader->store->unknown) = index;
}

static void take_from_binary(struct loader *loader, uint32_t index, const offsets *missing)
{
    const struct module *module = &loader->recording->modules.items[index];
    struct names *names = &loader->store->modules[index];
    struct binary *binary = NULL;
    struct error cause = {""};
    if (find_build(loader->recording, module, &binary, &cause)) {
        uint32_t known = names->sites.count;
        binary_rename(binary, module->name, module->paths.items[0]);
        names_resolve(names, binary, module->paths.items[0], module->program, missing->items,
                      missing->count);
        binary_close(binary);
        for (uint32_t i = known; i < names->sites.count; i++) {
            const char *import = names->sites.items[i].target.import;
            if (import && !is_hook(import))
                *map_slot(&loader->imports, (uintptr_t)import, 0) = 0;
        }
    }
    if (!covers(names, missing))
        add_unknown(loader, index, missing, &cause);
}

/* Meets all the needs of one module: from their own folders, from the others, or from its binary.
 */
static void fill(struct loader *loader, struct need *first, struct need *end)
{
    struct names *names = &loader->store->modules[first->module];
    if (loader->recording->modules.items[first->module].python) {
        for (struct need *need = first; need < end; need++)
            VEC_EACH (offset, need->wanted)
                names_add_python(names, loader->recording, *offset);
        return;
    }
    for (struct need *need = first; need < end; need++)
        take_own(loader, need, end - first == 1);
    offsets missing = find_missing(first, end, names);
    const struct need *own = first;
    for (uint32_t i = 0; i < loader->folders.all.count && !covers(names, &missing); i++)
        if (own < end && own->folder == i)
            own++;
        else
            names_folders_take(&loader->folders, i, first->module, NULL);
    if (!covers(names, &missing))
        take_from_binary(loader, first->module, &missing);
    for (struct need *need = first; need < end; need++)
        if (need->lacking)
            note_unsaved(loader, need);
    VEC_FREE(missing);
}

static void meet_needs(struct loader *loader)
{
    needs_sort(&loader->needs);
    struct need *needs = loader->needs.all.items;
    for (uint32_t first = 0, end = 0; first < loader->needs.all.count; first = end) {
        while (end < loader->needs.all.count && needs[end].module == needs[first].module)
            end++;
        fill(loader, needs + first, needs + end);
    }
    needs_deinit(&loader->needs);
}

/* Reads the stored names of the user's libraries in which nothing was recorded. */
static void take_unseen(struct loader *loader)
{
    for (uint32_t module = 0; module < loader->store->count; module++)
        if (loader->store->modules[module].sites.count == 0 &&
            may_be_users_library(&loader->recording->modules.items[module]))
            for (uint32_t folder = 0; folder < loader->folders.all.count; folder++)
                names_folders_take(&loader->folders, folder, module, NULL);
}

static void find_neighbours(struct store *store, const struct recording *recording)
{
    store->neighbours = allocate(store->count, sizeof *store->neighbours);
    struct map seen = {0};
    VEC_EACH (image, recording->images)
        VEC_EACH (library, image->modules) {
            if (store->modules[library->module].sites.count == 0 ||
                !may_be_users_library(&recording->modules.items[library->module]))
                continue;
            VEC_EACH (loaded, image->modules) {
                uint32_t *slot = map_slot(&seen, loaded->module, library->module);
                if (*slot == NONE)
                    *VEC_PUSH(store->neighbours[loaded->module]) = library->module;
                *slot = 0;
            }
        }
    map_deinit(&seen);
}

static void warn_of_compression(struct store *store, const struct recording *recording)
{
    for (uint32_t i = 0; i < store->count; i++)
        if (store->modules[i].compressed)
            *VEC_PUSH(store->warnings) = (struct store_warning){
                i,
                intern_format(recording->pool,
                              "%s has no source lines, as this libelf cannot unpack its debug "
                              "sections; compress them with zlib rather than zstd",
                              recording->modules.items[i].name),
                true};
}

void store_init(struct store *store, const struct recording *recording)
{
    *store = (struct store){.count = recording->modules.count};
    store->modules = allocate(store->count, sizeof *store->modules);
    for (uint32_t i = 0; i < store->count; i++)
        store->modules[i].pool = recording->pool;
    struct loader loader = {.store = store, .recording = recording};
    names_folders_init(&loader.folders, store, recording);
    needs_add_recorded(&loader.needs, &loader.folders);
    meet_needs(&loader);
    take_unseen(&loader);
    while (loader.imports.count > 0) {
        needs_add_imported(&loader.needs, &loader.folders, &loader.imports);
        map_deinit(&loader.imports);
        meet_needs(&loader);
    }
    find_neighbours(store, recording);
    warn_of_compression(store, recording);
    names_folders_deinit(&loader.folders);
    map_deinit(&loader.unsaved_index);
}

void store_deinit(struct store *store)
{
    for (uint32_t i = 0; i < store->count; i++) {
        names_deinit(&store->modules[i]);
        VEC_FREE(store->neighbours[i]);
    }
    free(store->neighbours);
    free(store->modules);
    VEC_FREE(store->warnings);
    VEC_FREE(store->unknown);
    VEC_EACH (unsaved, store->unsaved)
        VEC_FREE(unsaved->replaces);
    VEC_FREE(store->unsaved);
    VEC_EACH (group, store->unsaved_groups) {
        VEC_FREE(group->modules);
        VEC_FREE(group->folders);
    }
    VEC_FREE(store->unsaved_groups);
}
