/* Any number of processes, on any hosts, may store names in one folder at once, with no lock. Each
 * writes all that it knows of a build under a new name, and only then removes the files that it
 * read. So the union of a build's files only grows. Packs of names are never removed. */
#include "names/save.h"

#include "names/names_file.h"
#include "recording/pack.h"

#include <unistd.h>

static bool has_unknown(const struct store *store, uint32_t module)
{
    VEC_EACH (unknown, store->unknown)
        if (*unknown == module)
            return true;
    return false;
}

/* A module's file, which is made once however many folders need it. */
struct made {
    const char *name;
    struct bytes bytes;
    const char *written; /* the path of a copy, or NULL */
};

struct saving {
    const struct store *store;
    const struct recording *recording;
    struct made *made; /* by module */
    struct error *error;
    bool ok;
};

/* NULL for a module that still lacks names. A build run under two names is two modules with one
 * key, and each has its own file. */
static struct made *file_of(struct saving *saving, uint32_t module)
{
    struct made *made = &saving->made[module];
    if (made->name == NULL && !has_unknown(saving->store, module)) {
        char unique[UNIQUE_SIZE];
        unique_name(unique);
        made->name = intern_format(saving->recording->pool, "%s-%s" NAMES_SUFFIX,
                                   saving->recording->modules.items[module].key, unique);
        made->bytes = names_file(&saving->store->modules[module]);
    }
    return made->name ? made : NULL;
}

/* Folders share one copy where they can, by hard links. */
static bool put(struct saving *saving, struct made *made, const char *folder)
{
    AUTO_FREE char *path = format_text("%s/%s", folder, made->name);
    if (made->written && link(made->written, path) == 0)
        return true;
    bool written = file_write(path, &made->bytes, saving->error);
    made->written = written ? intern(saving->recording->pool, path) : made->written;
    saving->ok &= written;
    return written;
}

static void save_loose(struct saving *saving, const struct unsaved *unsaved)
{
    struct made *made = file_of(saving, unsaved->module);
    if (made && !folder_make(unsaved->folder, saving->error))
        saving->ok = false;
    else if (made && put(saving, made, unsaved->folder))
        VEC_EACH (old, unsaved->replaces)
            unlink(*old);
}

static void save_packed(struct saving *saving, const struct unsaved_group *group)
{
    chars contents = {0};
    VEC_EACH (module, group->modules) {
        const struct made *made = file_of(saving, *module);
        if (made)
            pack_add(&contents, made->name, &made->bytes);
    }
    if (contents.count == 0)
        return;
    char unique[UNIQUE_SIZE];
    unique_name(unique);
    AUTO_FREE char *name = format_text("%s" NAMES_PACK_SUFFIX, unique);
    struct made pack = {name, pack_close(&contents), NULL};
    VEC_EACH (folder, group->folders)
        put(saving, &pack, *folder);
    free(pack.bytes.data);
    VEC_FREE(contents);
}

static bool found_all(const struct store *store)
{
    VEC_EACH (warning, store->warnings)
        if (!warning->lasting)
            return false;
    return true;
}

bool save_names(const struct store *store, const struct recording *recording, bool whole,
                struct error *error)
{
    AUTO_FREE struct made *made = allocate(store->count, sizeof *made);
    struct saving saving = {store, recording, made, error, true};
    VEC_EACH (unsaved, store->unsaved)
        save_loose(&saving, unsaved);
    VEC_EACH (group, store->unsaved_groups)
        save_packed(&saving, group);
    for (uint32_t i = 0; i < store->count; i++)
        free(made[i].bytes.data);
    if (!saving.ok)
        return false;
    if (whole && found_all(store))
        VEC_EACH (folder, recording->kept_folders)
            recording_drop_kept(recording, *folder);
    return true;
}
