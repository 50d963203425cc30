#include "names/store.h"

#include "model/libraries.h"
#include "names/builds.h"
#include "names/names_file.h"
#include "names/resolve.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef VEC(uint64_t) offsets;

/* A reader that finds a file gone lists the folder again, this many times. */
enum { MAX_LISTINGS = 20 };

/* A folder of names files. */
struct names_folder {
    const char *folder;
    paths files;
};

/* The addresses of one module that the processes of one recording need. */
struct need {
    uint32_t module;
    uint32_t names_folder;
    offsets wanted;
    paths read;   /* the folder's files for the module */
    bool lacking; /* they do not hold all that is wanted */
};

struct loader {
    struct store *store;
    const struct recording *recording;
    VEC(struct names_folder) names_folders;
    struct map names_folder_index; /* by path, and by device and inode */
    VEC(struct need) needs;
    struct map unsaved_index; /* by module and folder */
    const char *judged_files; /* the names of the files that `judged` was read from */
    struct names judged;
    struct map seen;    /* the needs, and their addresses */
    struct map imports; /* the names that newly resolved code calls */
};

static void list_files(struct names_folder *names_folder, struct strings *pool)
{
    entries list = {0};
    struct error ignored;
    folder_list(names_folder->folder, pool, &list, &ignored);
    names_folder->files.count = 0;
    VEC_EACH (entry, list)
        if (ends_with(entry->name, NAMES_SUFFIX))
            *VEC_PUSH(names_folder->files) =
                intern_format(pool, "%s/%s", names_folder->folder, entry->name);
    VEC_FREE(list);
}

/* Paths that lead to the same folder give the same index. `folder` is interned. */
static uint32_t find_names_folder(struct loader *loader, const char *folder)
{
    uint32_t known = map_get(&loader->names_folder_index, (uintptr_t)folder, 0);
    if (known != NONE)
        return known;
    struct stat status;
    uint32_t *slot = stat(folder, &status) == 0
                         ? map_slot(&loader->names_folder_index, status.st_dev, status.st_ino)
                         : &known;
    if (*slot == NONE) {
        *slot = loader->names_folders.count;
        struct names_folder *names_folder = VEC_PUSH(loader->names_folders);
        names_folder->folder = folder;
        list_files(names_folder, loader->recording->pool);
    }
    known = *slot;
    return *map_slot(&loader->names_folder_index, (uintptr_t)folder, 0) = known;
}

static void warn(struct loader *loader, const struct module *module, const char *message)
{
    *VEC_PUSH(loader->store->warnings) =
        (struct store_warning){VEC_INDEX(loader->recording->modules, module),
                               intern(loader->recording->pool, message), false};
}

static bool is_file_of(const char *path, const struct module *module)
{
    const char *name = base_name(path);
    return starts_with(name, module->key) && name[strlen(module->key)] == '-';
}

/* Reads a build's files, and lists them in `read`. False if one had been replaced. */
static bool read_listed(struct loader *loader, const struct names_folder *names_folder,
                        const struct module *module, struct names *names, paths *read)
{
    VEC_EACH (path, names_folder->files) {
        if (!is_file_of(*path, module))
            continue;
        struct error error;
        if (names_read(names, *path, &error))
            *VEC_PUSH(*read) = *path;
        else if (access(*path, F_OK) != 0)
            return false;
        else
            warn(loader, module, error.message);
    }
    return true;
}

/* Adds a folder's names for a build to `names`, and gives the files that held them. */
static paths take_from(struct loader *loader, struct names_folder *names_folder,
                       const struct module *module, struct names *names)
{
    paths read = {0};
    for (int i = 0; !read_listed(loader, names_folder, module, names, &read) && i < MAX_LISTINGS;
         i++)
        list_files(names_folder, names->pool);
    return read;
}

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

/* Whether a folder holds all that its own processes need. Files of one name are the same file, so
 * a workflow's folders cost one reading and not one each. */
static bool suffices(struct loader *loader, struct need *need)
{
    const struct module *module = &loader->recording->modules.items[need->module];
    struct names_folder *names_folder = &loader->names_folders.items[need->names_folder];
    struct strings *pool = loader->recording->pool;
    const char *files = intern(pool, module->key);
    VEC_EACH (path, names_folder->files)
        if (is_file_of(*path, module))
            files = intern_format(pool, "%s/%s", files, base_name(*path));
    if (files != loader->judged_files) {
        names_deinit(&loader->judged);
        loader->judged = (struct names){.pool = pool};
        loader->judged_files = files;
        paths read = take_from(loader, names_folder, module, &loader->judged);
        VEC_FREE(read);
    }
    return covers(&loader->judged, &need->wanted);
}

/* Reads what a recording has stored itself. Beside others, it is first judged alone. */
static void take_own(struct loader *loader, struct need *need, bool alone, struct names *names)
{
    need->lacking = !alone && !suffices(loader, need);
    if (alone || need->lacking || !covers(names, &need->wanted))
        need->read = take_from(loader, &loader->names_folders.items[need->names_folder],
                               &loader->recording->modules.items[need->module], names);
    if (alone)
        need->lacking = !covers(names, &need->wanted);
}

static void note_unsaved(struct loader *loader, struct need *need)
{
    uint32_t *slot = map_slot(&loader->unsaved_index, need->module, need->names_folder);
    if (*slot != NONE)
        return;
    *slot = 0;
    *VEC_PUSH(loader->store->unsaved) = (struct unsaved){
        need->module, loader->names_folders.items[need->names_folder].folder, need->read};
    need->read = (paths){0};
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

static void add_unknown(struct loader *loader, const struct module *module, struct names *names,
                        const offsets *missing, const struct error *cause)
{
    uint32_t known = names->sites.count;
    if (known == 0)
        names->library = !module->program;
    VEC_EACH (offset, *missing)
        names_add_unknown(names, module->name, *offset);
    AUTO_FREE char *message = format_text(
        "%s, and its names were not stored, so %u addresses show as %s+offset; restore that build",
        cause->message, names->sites.count - known, module->name);
    warn(loader, module, message);
    *VEC_PUSH(loader->store->unknown) = VEC_INDEX(loader->recording->modules, module);
}

/* Meets all the needs of one module: from the folders if they can, and else from its binary. */
static void fill(struct loader *loader, struct need *first, struct need *end)
{
    const struct module *module = &loader->recording->modules.items[first->module];
    struct names *names = &loader->store->modules[first->module];
    for (struct need *need = first; need < end; need++)
        take_own(loader, need, end - first == 1, names);
    offsets missing = find_missing(first, end, names);
    struct need *own = first;
    for (uint32_t i = 0; i < loader->names_folders.count && !covers(names, &missing); i++) {
        if (own < end && own->names_folder == i) {
            own++;
            continue;
        }
        paths read = take_from(loader, &loader->names_folders.items[i], module, names);
        VEC_FREE(read);
    }
    struct binary *binary = NULL;
    struct error cause = {""};
    if (!covers(names, &missing) && find_build(loader->recording, module, &binary, &cause)) {
        uint32_t known = names->sites.count;
        binary_rename(binary, module->name, module->paths.items[0]);
        names_resolve(names, binary, module->name, module->program, missing.items, missing.count);
        binary_close(binary);
        for (uint32_t i = known; i < names->sites.count; i++) {
            const char *import = names->sites.items[i].target.import;
            if (import && !is_hook(import))
                *map_slot(&loader->imports, (uintptr_t)import, 0) = 0;
        }
    }
    for (struct need *need = first; need < end; need++)
        if (need->lacking)
            note_unsaved(loader, need);
    if (!covers(names, &missing))
        add_unknown(loader, module, names, &missing, &cause);
    VEC_FREE(missing);
}

static void want(struct loader *loader, uint32_t names_folder, struct address address)
{
    struct map *seen = &loader->seen;
    if (address.module == NONE || loader->recording->modules.items[address.module].runtime)
        return;
    uint32_t *slot = map_slot(seen, pair(names_folder, address.module), address.offset);
    if (*slot != NONE)
        return;
    *slot = 0;
    slot = map_slot(seen, pair(names_folder, address.module), UINT64_MAX);
    if (*slot == NONE) {
        *slot = loader->needs.count;
        *VEC_PUSH(loader->needs) =
            (struct need){.module = address.module, .names_folder = names_folder};
    }
    *VEC_PUSH(loader->needs.items[*slot].wanted) = address.offset;
}

/* A process's names belong in the folder that holds its file, whatever else is read with it. */
static uint32_t names_folder_of(struct loader *loader, const struct image *image)
{
    int length = (int)(base_name(image->path) - image->path);
    return find_names_folder(
        loader, intern_format(loader->recording->pool, "%.*s" NAMES_FOLDER, length, image->path));
}

static void find_needs(struct loader *loader)
{
    VEC_EACH (image, loader->recording->images) {
        uint32_t names_folder = names_folder_of(loader, image);
        VEC_EACH (node, image->nodes)
            want(loader, names_folder, node->address);
        VEC_EACH (count, image->counts) {
            want(loader, names_folder, count->from);
            want(loader, names_folder, count->to);
        }
    }
}

static bool may_be_users_library(const struct module *module)
{
    return !module->program && !module->runtime && !is_system_library(module->name);
}

/* The functions of a library that newly resolved code calls, and that have no names yet. */
static offsets find_called(struct loader *loader, const struct module *module,
                           const struct names *names)
{
    offsets called = {0};
    struct binary *binary = NULL;
    struct error ignored;
    if (!may_be_users_library(module) || !find_build(loader->recording, module, &binary, &ignored))
        return called;
    size_t count = 0;
    const struct symbol *symbols = binary_symbols(binary, &count);
    for (size_t i = 0; i < count; i++)
        if (!symbols[i].local && !names_site(names, symbols[i].start) &&
            map_get(&loader->imports, (uintptr_t)symbols[i].name, 0) != NONE)
            *VEC_PUSH(called) = symbols[i].start;
    binary_close(binary);
    return called;
}

/* A library's function that only passes a call on is on no stack, yet is needed to put it back. */
static void find_needs_of_imports(struct loader *loader)
{
    const struct recording *recording = loader->recording;
    AUTO_FREE offsets *called = allocate(loader->store->count, sizeof *called);
    for (uint32_t i = 0; i < loader->store->count; i++)
        called[i] = find_called(loader, &recording->modules.items[i], &loader->store->modules[i]);
    map_deinit(&loader->imports);
    VEC_EACH (image, recording->images)
        VEC_EACH (loaded, image->modules)
            VEC_EACH (offset, called[loaded->module])
                want(loader, names_folder_of(loader, image),
                     (struct address){loaded->module, *offset});
    for (uint32_t i = 0; i < loader->store->count; i++)
        VEC_FREE(called[i]);
}

/* Reads the stored names of the user's libraries in which nothing was recorded. */
static void take_unseen(struct loader *loader)
{
    VEC_EACH (module, loader->recording->modules) {
        struct names *names =
            &loader->store->modules[VEC_INDEX(loader->recording->modules, module)];
        if (names->sites.count > 0 || !may_be_users_library(module))
            continue;
        VEC_EACH (names_folder, loader->names_folders) {
            paths read = take_from(loader, names_folder, module, names);
            VEC_FREE(read);
        }
    }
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

static int by_module_and_names_folder(const void *left, const void *right)
{
    const struct need *one = left;
    const struct need *other = right;
    return COMPARE(pair(one->module, one->names_folder), pair(other->module, other->names_folder));
}

static void meet_needs(struct loader *loader)
{
    VEC_SORT(loader->needs, by_module_and_names_folder);
    struct need *needs = loader->needs.items;
    for (uint32_t first = 0, end = 0; first < loader->needs.count; first = end) {
        while (end < loader->needs.count && needs[end].module == needs[first].module)
            end++;
        fill(loader, needs + first, needs + end);
    }
    VEC_EACH (need, loader->needs) {
        VEC_FREE(need->wanted);
        VEC_FREE(need->read);
    }
    VEC_FREE(loader->needs);
    map_deinit(&loader->seen);
}

void store_init(struct store *store, const struct recording *recording)
{
    *store = (struct store){.count = recording->modules.count};
    store->modules = allocate(store->count, sizeof *store->modules);
    for (uint32_t i = 0; i < store->count; i++)
        store->modules[i].pool = recording->pool;
    struct loader loader = {.store = store, .recording = recording};
    find_needs(&loader);
    VEC_EACH (folder, recording->name_folders)
        find_names_folder(&loader, *folder);
    meet_needs(&loader);
    take_unseen(&loader);
    while (loader.imports.count > 0) {
        find_needs_of_imports(&loader);
        meet_needs(&loader);
    }
    find_neighbours(store, recording);
    warn_of_compression(store, recording);
    VEC_EACH (names_folder, loader.names_folders)
        VEC_FREE(names_folder->files);
    VEC_FREE(loader.names_folders);
    map_deinit(&loader.names_folder_index);
    map_deinit(&loader.unsaved_index);
    names_deinit(&loader.judged);
}

bool store_is_whole(const struct store *store)
{
    VEC_EACH (warning, store->warnings)
        if (!warning->lasting)
            return false;
    return true;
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
}
