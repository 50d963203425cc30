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

static const char *new_name(const struct recording *recording, uint32_t module)
{
    char unique[UNIQUE_SIZE];
    unique_name(unique);
    return intern_format(recording->pool, "%s-%s" NAMES_SUFFIX,
                         recording->modules.items[module].key, unique);
}

static bool write_unsaved(const struct store *store, const struct recording *recording,
                          struct error *error)
{
    /* Folders share one file for each build, by hard links. */
    AUTO_FREE const char **written = allocate(store->count, sizeof *written);
    bool ok = true;
    VEC_EACH (unsaved, store->unsaved) {
        uint32_t module = unsaved->module;
        if (has_unknown(store, module))
            continue;
        /* A build run under two names is two modules with one key, so each needs its own file. */
        const char *name =
            written[module] ? base_name(written[module]) : new_name(recording, module);
        const char *path = intern_format(recording->pool, "%s/%s", unsaved->folder, name);
        if (!folder_make(unsaved->folder, error) ||
            !((written[module] && link(written[module], path) == 0) ||
              names_write(&store->modules[module], path, error))) {
            ok = false;
            continue;
        }
        written[module] = path;
        VEC_EACH (old, unsaved->replaces)
            unlink(*old);
    }
    return ok;
}

/* A module's file, once it has been made. */
struct made {
    const char *name;
    struct bytes bytes;
};

static bool write_group(const struct store *store, const struct recording *recording,
                        const struct unsaved_group *group, struct made *made, struct error *error)
{
    chars contents = {0};
    VEC_EACH (module, group->modules) {
        if (has_unknown(store, *module))
            continue;
        if (made[*module].name == NULL)
            made[*module] =
                (struct made){new_name(recording, *module), names_file(&store->modules[*module])};
        pack_add(&contents, made[*module].name, &made[*module].bytes);
    }
    if (contents.count == 0)
        return true;
    struct bytes bytes = pack_close(&contents);
    char unique[UNIQUE_SIZE];
    unique_name(unique);
    const char *written = NULL;
    bool ok = true;
    VEC_EACH (folder, group->folders) {
        AUTO_FREE char *path = format_text("%s/%s" NAMES_PACK_SUFFIX, *folder, unique);
        if (written && link(written, path) == 0)
            continue;
        if (file_write(path, &bytes, error))
            written = intern(recording->pool, path);
        else
            ok = false;
    }
    free(bytes.data);
    VEC_FREE(contents);
    return ok;
}

static bool write_groups(const struct store *store, const struct recording *recording,
                         struct error *error)
{
    AUTO_FREE struct made *made = allocate(store->count, sizeof *made);
    bool ok = true;
    VEC_EACH (group, store->unsaved_groups)
        ok &= write_group(store, recording, group, made, error);
    for (uint32_t i = 0; i < store->count; i++)
        free(made[i].bytes.data);
    return ok;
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
    bool ok = write_unsaved(store, recording, error);
    if (!write_groups(store, recording, error) || !ok)
        return false;
    if (whole && found_all(store))
        VEC_EACH (folder, recording->kept_folders)
            recording_drop_kept(recording, *folder);
    return true;
}
