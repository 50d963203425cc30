#include "names/folders.h"

#include "names/names_file.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A writer may replace a file after it was listed. The folder is then listed again, this often. */
enum { MAX_LISTINGS = 20 };

void names_folders_deinit(struct names_folders *folders)
{
    VEC_EACH (folder, folders->all)
        VEC_FREE(folder->files);
    VEC_FREE(folders->all);
    map_deinit(&folders->index);
    map_deinit(&folders->taken);
    names_deinit(&folders->held);
}

static void list_files(struct names_folder *folder, struct strings *pool)
{
    entries list = {0};
    struct error ignored;
    folder_list(folder->path, pool, &list, &ignored);
    folder->files.count = 0;
    VEC_EACH (entry, list)
        if (ends_with(entry->name, NAMES_SUFFIX))
            *VEC_PUSH(folder->files) = entry->name;
    VEC_FREE(list);
}

uint32_t names_folders_add(struct names_folders *folders, const char *path)
{
    uint32_t known = map_get(&folders->index, (uintptr_t)path, 0);
    if (known != NONE)
        return known;
    struct stat status;
    bool exists = stat(path, &status) == 0;
    uint32_t *slot = exists ? map_slot(&folders->index, status.st_dev, status.st_ino) : &known;
    if (*slot == NONE) {
        *slot = folders->all.count;
        struct names_folder *folder = VEC_PUSH(folders->all);
        folder->path = path;
        if (exists)
            list_files(folder, folders->recording->pool);
    }
    known = *slot;
    return *map_slot(&folders->index, (uintptr_t)path, 0) = known;
}

uint32_t names_folders_beside(struct names_folders *folders, const struct image *image)
{
    int length = (int)(base_name(image->path) - image->path);
    return names_folders_add(
        folders, intern_format(folders->recording->pool, "%.*s" NAMES_FOLDER, length, image->path));
}

static bool is_file_of(const char *name, const struct module *module)
{
    return starts_with(name, module->key) && name[strlen(module->key)] == '-';
}

/* Reads a module's files into `names`, but for those that `taken` lists, and adds them to that
 * list. False if one had been replaced. */
static bool read_listed(struct names_folders *folders, const struct names_folder *folder,
                        uint32_t module, struct names *names, struct map *taken, paths *read)
{
    struct strings *pool = folders->recording->pool;
    VEC_EACH (name, folder->files) {
        if (!is_file_of(*name, &folders->recording->modules.items[module]))
            continue;
        AUTO_FREE char *path = format_text("%s/%s", folder->path, *name);
        struct error error;
        if (map_get(taken, module, (uintptr_t)*name) != NONE || names_read(names, path, &error)) {
            *map_slot(taken, module, (uintptr_t)*name) = 0;
            if (read)
                *VEC_PUSH(*read) = intern(pool, path);
        } else if (access(path, F_OK) != 0) {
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
        list_files(folder, folders->recording->pool);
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
    VEC_EACH (name, folders->all.items[folder].files)
        if (is_file_of(*name, &folders->recording->modules.items[module]))
            files = intern_format(pool, "%s/%s", files, *name);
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
