#include "names/folders.h"

#include "names/names_file.h"
#include "recording/pack.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A writer may replace a file after it was listed. The folder is then listed again, this often. */
enum { MAX_LISTINGS = 20 };

/* The second word of a key in the index, unless that is an inode. */
#define BY_PATH UINT64_C(0)
#define BY_PACK_NAME UINT64_MAX

void names_folders_deinit(struct names_folders *folders)
{
    VEC_EACH (folder, folders->all) {
        VEC_FREE(folder->files);
        VEC_FREE(folder->members);
    }
    VEC_FREE(folders->all);
    free(folders->beside);
    map_deinit(&folders->index);
    map_deinit(&folders->taken);
    names_deinit(&folders->held);
}

static void list_files(struct names_folders *folders, struct names_folder *folder)
{
    struct strings *pool = folders->recording->pool;
    entries list = {0};
    struct error error;
    if (!stored_list(folder->path, pool, &list, &error) && is_pack(folder->path))
        *VEC_PUSH(folders->store->warnings) =
            (struct store_warning){NONE, intern(pool, error.message), false};
    folder->files.count = 0;
    VEC_EACH (entry, list)
        if (ends_with(entry->name, NAMES_SUFFIX))
            *VEC_PUSH(folder->files) = intern_format(pool, "%s/%s", folder->path, entry->name);
    VEC_FREE(list);
}

/* Gives the index of a folder or pack. `path` is interned. */
static uint32_t add_folder(struct names_folders *folders, const char *path)
{
    uint32_t known = map_get(&folders->index, (uintptr_t)path, BY_PATH);
    if (known != NONE)
        return known;
    struct stat status;
    uint32_t *slot = &known;
    if (is_pack(path))
        slot = map_slot(&folders->index,
                        (uintptr_t)intern(folders->recording->pool, base_name(path)), BY_PACK_NAME);
    else if (stat(path, &status) == 0)
        slot = map_slot(&folders->index, status.st_dev, status.st_ino);
    if (*slot == NONE) {
        *slot = folders->all.count;
        struct names_folder *folder = VEC_PUSH(folders->all);
        folder->path = path;
        list_files(folders, folder);
    }
    known = *slot;
    return is_pack(path) ? known : (*map_slot(&folders->index, (uintptr_t)path, BY_PATH) = known);
}

/* A folder that has packs. */
struct packed {
    const char *path;
    index_list packs;  /* of names, in `all` */
    uint64_t programs; /* a hash of those that its processes ran */
    uint32_t group;
};

struct grouping {
    struct map index; /* of `folders`, by path */
    VEC(struct packed) folders;
    struct map groups; /* by hashes of the packs and programs */
};

static struct packed *find_packed(struct grouping *grouping, const char *path)
{
    uint32_t *slot = map_slot(&grouping->index, (uintptr_t)path, 0);
    if (*slot == NONE) {
        *slot = grouping->folders.count;
        VEC_PUSH(grouping->folders)->path = path;
    }
    return &grouping->folders.items[*slot];
}

static uint32_t join_group(struct names_folders *folders, struct grouping *grouping,
                           const struct packed *packed)
{
    struct strings *pool = folders->recording->pool;
    const char *packs = "";
    VEC_EACH (pack, packed->packs)
        packs = intern_format(pool, "%s %u", packs, *pack);
    uint32_t *slot = map_slot(&grouping->groups, (uintptr_t)packs, packed->programs);
    if (*slot == NONE) {
        *slot = folders->all.count;
        struct names_folder *group = VEC_PUSH(folders->all);
        VEC_EACH (pack, packed->packs)
            VEC_EACH (file, folders->all.items[*pack].files)
                *VEC_PUSH(group->files) = *file;
    }
    *VEC_PUSH(folders->all.items[*slot].members) = packed->path;
    return *slot;
}

void names_folders_init(struct names_folders *folders, struct store *store,
                        const struct recording *recording)
{
    *folders = (struct names_folders){.store = store, .recording = recording};
    struct strings *pool = recording->pool;
    struct grouping grouping = {0};
    uint32_t *beside = folders->beside = allocate(recording->images.count, sizeof *beside);
    VEC_EACH (image, recording->images)
        if (image->file.pack) {
            struct packed *packed = find_packed(&grouping, image->file.folder);
            packed->programs += (uintptr_t)image->program * (uintptr_t)image->program;
        } else {
            beside[VEC_INDEX(recording->images, image)] =
                add_folder(folders, intern_format(pool, "%s/" NAMES_FOLDER, image->file.folder));
        }
    VEC_EACH (path, recording->name_folders) {
        uint32_t index = add_folder(folders, *path);
        struct packed *packed =
            is_pack(*path) ? find_packed(&grouping, folder_around(pool, *path)) : NULL;
        if (packed)
            *VEC_PUSH(packed->packs) = index;
    }
    VEC_EACH (packed, grouping.folders) {
        packed->group = join_group(folders, &grouping, packed);
        VEC_FREE(packed->packs);
    }
    VEC_EACH (image, recording->images)
        if (image->file.pack)
            beside[VEC_INDEX(recording->images, image)] =
                find_packed(&grouping, image->file.folder)->group;
    map_deinit(&grouping.index);
    map_deinit(&grouping.groups);
    VEC_FREE(grouping.folders);
}

static bool is_file_of(const char *path, const struct module *module)
{
    const char *name = base_name(path);
    return starts_with(name, module->key) && name[strlen(module->key)] == '-';
}

/* Reads a module's files into `names`, but for those that `taken` lists, and adds them to that
 * list. False if one had been replaced. */
static bool read_listed(struct names_folders *folders, const struct names_folder *folder,
                        uint32_t module, struct names *names, struct map *taken, paths *read)
{
    struct strings *pool = folders->recording->pool;
    VEC_EACH (path, folder->files) {
        if (!is_file_of(*path, &folders->recording->modules.items[module]))
            continue;
        uintptr_t name = (uintptr_t)intern(pool, base_name(*path));
        struct error error;
        if (map_get(taken, module, name) != NONE || names_read(names, *path, &error)) {
            map_add(taken, module, name);
            if (read)
                *VEC_PUSH(*read) = *path;
        } else if (!is_in_pack(*path) && access(*path, F_OK) != 0) {
            return false;
        } else {
            *VEC_PUSH(folders->store->warnings) =
                (struct store_warning){module, intern(pool, error.message), false};
        }
    }
    return true;
}

static void read_folder(struct names_folders *folders, uint32_t index, uint32_t module,
                        struct names *names, struct map *taken, paths *read)
{
    struct names_folder *folder = &folders->all.items[index];
    for (int i = 0; !read_listed(folders, folder, module, names, taken, read) && i < MAX_LISTINGS;
         i++)
        list_files(folders, folder);
}

void names_folders_take(struct names_folders *folders, uint32_t folder, uint32_t module,
                        paths *read)
{
    read_folder(folders, folder, module, &folders->store->modules[module], &folders->taken, read);
}

const struct names *names_folders_held(struct names_folders *folders, uint32_t folder,
                                       uint32_t module)
{
    struct strings *pool = folders->recording->pool;
    const char *files = folders->recording->modules.items[module].key;
    VEC_EACH (path, folders->all.items[folder].files)
        if (is_file_of(*path, &folders->recording->modules.items[module]))
            files = intern_format(pool, "%s/%s", files, base_name(*path));
    if (files != folders->held_files) {
        names_deinit(&folders->held);
        folders->held = (struct names){.pool = pool};
        folders->held_files = files;
        struct map taken = {0};
        read_folder(folders, folder, module, &folders->held, &taken, NULL);
        map_deinit(&taken);
    }
    return &folders->held;
}
