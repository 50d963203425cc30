#include "assemble/seal.h"

#include "names/store.h"

#include <errno.h>
#include <unistd.h>

static entries list_files(struct seal *seal)
{
    entries list = {0};
    struct error ignored;
    folder_list(seal->folder, &seal->pool, &list, &ignored);
    return list;
}

void seal_init(struct seal *seal, const char *folder)
{
    *seal = (struct seal){.folder = folder};
    seal->recording.pool = &seal->pool;
    entries list = list_files(seal);
    VEC_EACH (entry, list) {
        *map_slot(&seal->before, (uintptr_t)entry->name, 0) = 0;
        seal->shared |= ends_with(entry->name, SFP_SUFFIX);
    }
    VEC_FREE(list);
}

void seal_deinit(struct seal *seal)
{
    recording_deinit(&seal->recording);
    map_deinit(&seal->before);
    strings_deinit(&seal->pool);
}

/* Whether a record is `id` or runs under it. Adds those under it to the recording. */
static bool runs_under(struct seal *seal, const char *inner, const char *id)
{
    if (inner == id || map_get(&seal->before, (uintptr_t)inner, (uintptr_t)id) != NONE)
        return true;
    if (inner == NULL)
        return false;
    AUTO_FREE char *path = record_path(seal->folder, inner);
    struct record record;
    struct error ignored;
    if (!record_read(path, &seal->pool, &record, &ignored) || record.outer == inner ||
        !runs_under(seal, record.outer, id))
        return false;
    *map_slot(&seal->before, (uintptr_t)inner, (uintptr_t)id) = 0;
    *VEC_PUSH(seal->recording.records) = record;
    return true;
}

void seal_gather(struct seal *seal, const char *id)
{
    struct recording *recording = &seal->recording;
    id = intern(&seal->pool, id);
    entries list = list_files(seal);
    VEC_EACH (entry, list) {
        if (!ends_with(entry->name, SFP_SUFFIX) ||
            map_get(&seal->before, (uintptr_t)entry->name, 0) != NONE)
            continue;
        uint32_t at = recording->images.count;
        AUTO_FREE char *path = format_text("%s/%s", seal->folder, entry->name);
        recording_add_file(recording, path);
        if (recording->images.count > at &&
            !runs_under(seal, recording->images.items[at].record, id)) {
            image_deinit(&recording->images.items[--recording->images.count]);
            seal->shared = true;
        }
    }
    VEC_FREE(list);
}

bool seal_names(struct seal *seal, struct error *error)
{
    struct store store;
    const char *kept = intern_format(&seal->pool, "%s/" SFP_KEPT_FOLDER, seal->folder);
    *VEC_PUSH(seal->recording.kept_folders) = kept;
    store_init(&store, &seal->recording);
    bool saved = store_save(&store, &seal->recording, error);
    if (saved && store_is_whole(&store) && !seal->shared)
        recording_drop_kept(&seal->recording, kept);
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
    struct output output;
    bool ok = output_open(&output, to, error);
    if (ok) {
        fwrite(bytes.data, 1, bytes.size, output.stream);
        ok = output_close(&output, true, error);
    }
    free(bytes.data);
    return ok;
}

bool seal_share(struct seal *seal, const struct record *record, const char *outer_folder,
                struct error *error)
{
    if (!record_write(outer_folder, record, error))
        return false;
    VEC_EACH (nested, seal->recording.records)
        if (!record_write(outer_folder, nested, error))
            return false;
    VEC_EACH (image, seal->recording.images) {
        AUTO_FREE char *path = format_text("%s/%s", outer_folder, base_name(image->path));
        if (!link_or_copy(image->path, path, error))
            return false;
    }
    return true;
}
