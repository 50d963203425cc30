/* Any number of processes, on any hosts, may store names in one folder at once, with no lock. Each
 * writes all that it knows of a build under a new name, and only then removes the files that it
 * read. So the union of a build's files only grows. */
#include "names/save.h"

#include "names/names_file.h"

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
    /* The folders of a workflow's Flows share one file for each build, by hard links. */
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
    if (!write_unsaved(store, recording, error))
        return false;
    if (whole && found_all(store))
        VEC_EACH (folder, recording->kept_folders)
            recording_drop_kept(recording, *folder);
    return true;
}
