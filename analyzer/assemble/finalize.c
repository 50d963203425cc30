#include "assemble/finalize.h"

#include "names/save.h"

#include <errno.h>
#include <unistd.h>

static entries list_files(struct finalizer *finalizer, const char *folder)
{
    entries list = {0};
    struct error ignored;
    folder_list(folder, &finalizer->pool, &list, &ignored);
    return list;
}

void finalizer_init(struct finalizer *finalizer, const char *folder)
{
    *finalizer = (struct finalizer){.recording.pool = &finalizer->pool};
    entries list = list_files(finalizer, folder);
    VEC_EACH (entry, list) {
        *map_slot(&finalizer->before, (uintptr_t)entry->name, 0) = 0;
        finalizer->shared |= ends_with(entry->name, SFP_SUFFIX);
    }
    VEC_FREE(list);
}

void finalizer_deinit(struct finalizer *finalizer)
{
    recording_deinit(&finalizer->recording);
    map_deinit(&finalizer->before);
    strings_deinit(&finalizer->pool);
}

/* Whether a record is `id` or runs under it. Adds those under it to the recording. */
static bool runs_under(struct finalizer *finalizer, const char *inner, const char *id)
{
    if (inner == id || map_get(&finalizer->before, (uintptr_t)inner, (uintptr_t)id) != NONE)
        return true;
    if (inner == NULL)
        return false;
    AUTO_FREE char *path = record_path(finalizer->folder, inner);
    struct record record;
    struct error ignored;
    if (!record_read(path, &finalizer->pool, &record, &ignored) || record.outer == inner ||
        !runs_under(finalizer, record.outer, id))
        return false;
    *map_slot(&finalizer->before, (uintptr_t)inner, (uintptr_t)id) = 0;
    *VEC_PUSH(finalizer->recording.records) = record;
    return true;
}

void finalizer_gather(struct finalizer *finalizer, const char *folder, const char *id)
{
    finalizer->folder = folder;
    struct recording *recording = &finalizer->recording;
    id = intern(&finalizer->pool, id);
    entries list = list_files(finalizer, folder);
    VEC_EACH (entry, list) {
        if (!ends_with(entry->name, SFP_SUFFIX) ||
            map_get(&finalizer->before, (uintptr_t)entry->name, 0) != NONE)
            continue;
        uint32_t at = recording->images.count;
        AUTO_FREE char *path = format_text("%s/%s", finalizer->folder, entry->name);
        recording_add_file(recording, path);
        if (recording->images.count > at &&
            !runs_under(finalizer, recording->images.items[at].record, id)) {
            image_deinit(&recording->images.items[--recording->images.count]);
            finalizer->shared = true;
        }
    }
    VEC_FREE(list);
}

bool finalizer_names(struct finalizer *finalizer, struct error *error)
{
    struct store store;
    const char *kept = intern_format(&finalizer->pool, "%s/" SFP_KEPT_FOLDER, finalizer->folder);
    *VEC_PUSH(finalizer->recording.kept_folders) = kept;
    store_init(&store, &finalizer->recording);
    bool saved = save_names(&store, &finalizer->recording, !finalizer->shared, error);
    store_deinit(&store);
    return saved;
}

static bool link_or_copy(const char *from, const char *to, struct error *error)
{
    if (link(from, to) == 0 || errno == EEXIST)
        return true;
    struct bytes bytes;
    if (!file_read(from, SIZE_MAX, &bytes, error))
        return false;
    bool ok = file_write(to, &bytes, error);
    free(bytes.data);
    return ok;
}

bool finalizer_share(struct finalizer *finalizer, const struct record *record,
                     const char *outer_folder, struct error *error)
{
    if (!record_write(outer_folder, record, error))
        return false;
    VEC_EACH (nested, finalizer->recording.records)
        if (!record_write(outer_folder, nested, error))
            return false;
    VEC_EACH (image, finalizer->recording.images) {
        AUTO_FREE char *path = format_text("%s/%s", outer_folder, image->file.name);
        AUTO_FREE char *own = file_path(image->file);
        if (!link_or_copy(own, path, error))
            return false;
    }
    return true;
}
