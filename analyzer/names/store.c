/* Any number of processes, on any hosts, may store names in one folder at once, with no lock. Each
 * writes all that it knows of a build under a new name, and only then removes the files that it
 * read. So the union of a build's files only grows. */
#include "names/store.h"

#include "names/names_file.h"
#include "names/resolve.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef VEC(uint64_t) offsets;
typedef VEC(const char *) paths;

/* A reader that finds a file gone lists the folder again, this many times. */
enum { MAX_LISTINGS = 20 };

/* The names files of some folders. */
struct shelf {
    paths folders;
    paths files;
};

struct filler {
    struct store *store;
    const struct recording *recording;
    const char *folder; /* for new names */
    struct shelf own;   /* that folder */
    struct shelf others;
};

static void list_files(struct shelf *shelf, struct strings *pool)
{
    shelf->files.count = 0;
    VEC_EACH (folder, shelf->folders) {
        entries list = {0};
        struct error ignored;
        folder_list(*folder, pool, &list, &ignored);
        VEC_EACH (entry, list)
            if (ends_with(entry->name, NAMES_SUFFIX))
                *VEC_PUSH(shelf->files) = intern_format(pool, "%s/%s", *folder, entry->name);
        VEC_FREE(list);
    }
}

/* The Flows of a workflow all link to one folder, which is read once. */
static void add_folder(struct shelf *shelf, struct map *seen, const char *folder)
{
    struct stat status;
    if (stat(folder, &status) != 0)
        return;
    uint32_t *slot = map_slot(seen, status.st_dev, status.st_ino);
    if (*slot == NONE)
        *VEC_PUSH(shelf->folders) = folder;
    *slot = 0;
}

static void stock_shelves(struct filler *filler)
{
    struct map seen = {0};
    add_folder(&filler->own, &seen, filler->folder);
    VEC_EACH (folder, filler->recording->name_folders)
        add_folder(&filler->others, &seen, *folder);
    map_deinit(&seen);
    list_files(&filler->own, filler->recording->pool);
    list_files(&filler->others, filler->recording->pool);
}

static void warn(struct filler *filler, const char *message)
{
    *VEC_PUSH(filler->store->warnings) = intern(filler->recording->pool, message);
}

/* Reads a build's files, and lists them in `read`. False if one had been replaced. */
static bool read_listed(struct filler *filler, const struct shelf *shelf, const char *key,
                        struct names *names, paths *read)
{
    size_t length = strlen(key);
    VEC_EACH (path, shelf->files) {
        const char *name = base_name(*path);
        if (strncmp(name, key, length) != 0 || name[length] != '-')
            continue;
        struct error error;
        if (names_read(names, *path, &error))
            *VEC_PUSH(*read) = *path;
        else if (access(*path, F_OK) != 0)
            return false;
        else
            warn(filler, error.message);
    }
    return true;
}

/* Reads a build's names from a shelf, and keeps in `wanted` only what they still lack. */
static paths take_from(struct filler *filler, struct shelf *shelf, const char *key,
                       struct names *names, offsets *wanted)
{
    paths read = {0};
    for (int i = 0; !read_listed(filler, shelf, key, names, &read) && i < MAX_LISTINGS; i++)
        list_files(shelf, names->pool);
    uint32_t lacking = 0;
    VEC_EACH (offset, *wanted)
        if (!names_site(names, *offset))
            wanted->items[lacking++] = *offset;
    wanted->count = lacking;
    return read;
}

static bool open_build(const struct module *module, const char *path, struct strings *pool,
                       struct binary **binary, struct error *error)
{
    if (!binary_open(path, pool, binary, error))
        return false;
    const struct binary_facts *facts = binary_facts(*binary);
    /* The runtime keeps the first 32 bytes of a build id. */
    if (module->build_id ? facts->build_id && starts_with(facts->build_id, module->build_id)
                         : facts->size == module->size && facts->mtime_ns == module->mtime_ns)
        return true;
    binary_close(*binary);
    return fail(error, "%s: not the build that was recorded", path);
}

/* Tries the kept links first, so that an error names the binary's own path. */
static bool find_build(const struct recording *recording, const struct module *module,
                       struct binary **binary, struct error *error)
{
    VEC_EACH (folder, recording->kept_folders) {
        AUTO_FREE char *path = format_text("%s/%s", *folder, module->key);
        if (open_build(module, path, recording->pool, binary, error))
            return true;
    }
    VEC_EACH (path, module->paths)
        if (open_build(module, *path, recording->pool, binary, error))
            return true;
    return false;
}

static void save(struct filler *filler, const char *key, const struct names *names,
                 const paths *read)
{
    char unique[UNIQUE_SIZE];
    unique_name(unique);
    AUTO_FREE char *path = format_text("%s/%s-%s" NAMES_SUFFIX, filler->folder, key, unique);
    if (!folder_make(filler->folder, &filler->store->unsaved) ||
        !names_write(names, path, &filler->store->unsaved))
        return;
    VEC_EACH (old, *read)
        unlink(*old);
}

static int ascending(const void *left, const void *right)
{
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* False if the binary is gone, and `names` hold stand-ins that are not to be saved. */
static bool take_from_binary(struct filler *filler, const struct module *module,
                             struct names *names, offsets *wanted)
{
    struct binary *binary = NULL;
    struct error error = {""};
    if (find_build(filler->recording, module, &binary, &error)) {
        VEC_SORT(*wanted, ascending);
        binary_rename(binary, module->name);
        names_resolve(names, binary, module->name, module->program, wanted->items, wanted->count);
        binary_close(binary);
        return true;
    }
    AUTO_FREE char *message = format_text(
        "%s, and its names were not stored, so %u addresses show as %s+offset; restore that build",
        error.message, wanted->count, module->name);
    warn(filler, message);
    if (names->sites.count == 0)
        names->library = !module->program;
    VEC_EACH (offset, *wanted)
        names_add_unknown(names, module->name, *offset);
    return false;
}

static void fill(struct filler *filler, const struct module *module, struct names *names,
                 offsets *wanted)
{
    paths own = take_from(filler, &filler->own, module->key, names, wanted);
    if (wanted->count > 0) {
        paths others = take_from(filler, &filler->others, module->key, names, wanted);
        VEC_FREE(others);
        if (wanted->count == 0 || take_from_binary(filler, module, names, wanted))
            save(filler, module->key, names, &own);
    }
    VEC_FREE(own);
}

static void want(offsets *wanted, struct map *seen, struct address address)
{
    if (address.module == NONE)
        return;
    uint32_t *slot = map_slot(seen, address.module, address.offset);
    if (*slot == NONE)
        *VEC_PUSH(wanted[address.module]) = address.offset;
    *slot = 0;
}

void store_init(struct store *store, const struct recording *recording, const char *folder)
{
    *store = (struct store){.count = recording->modules.count};
    store->modules = allocate(store->count, sizeof *store->modules);
    AUTO_FREE offsets *wanted = allocate(store->count, sizeof *wanted);
    struct map seen = {0};
    VEC_EACH (image, recording->images) {
        VEC_EACH (node, image->nodes)
            want(wanted, &seen, node->address);
        VEC_EACH (count, image->counts) {
            want(wanted, &seen, count->from);
            want(wanted, &seen, count->to);
        }
    }
    map_deinit(&seen);

    AUTO_FREE char *own = format_text("%s/" NAMES_FOLDER, folder);
    struct filler filler = {.store = store, .recording = recording, .folder = own};
    stock_shelves(&filler);
    for (uint32_t i = 0; i < store->count; i++) {
        store->modules[i].pool = recording->pool;
        if (wanted[i].count > 0 && !recording->modules.items[i].runtime)
            fill(&filler, &recording->modules.items[i], &store->modules[i], &wanted[i]);
        VEC_FREE(wanted[i]);
    }
    VEC_FREE(filler.own.folders);
    VEC_FREE(filler.own.files);
    VEC_FREE(filler.others.folders);
    VEC_FREE(filler.others.files);
}

void store_deinit(struct store *store)
{
    for (uint32_t i = 0; i < store->count; i++)
        names_deinit(&store->modules[i]);
    free(store->modules);
    VEC_FREE(store->warnings);
}
