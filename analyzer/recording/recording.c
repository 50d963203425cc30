/* Finding the files of a recording. */
#include "recording/recording.h"

#include "base/read_ahead.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A process file cannot address nodes past 32 GiB; real ones are a few MiB. */
#define MAX_IMAGE_BYTES ((size_t)4 << 30)

/* Whether this is the first file of its name. Names are unique to a process or a record, and
 * nested records link the same files into two folders. */
static bool first_sight(struct recording *recording, const char *name)
{
    return map_add(&recording->seen, (uintptr_t)name, 0);
}

static void note_damage(struct recording *recording, const struct error *error)
{
    *VEC_PUSH(recording->damaged) = intern(recording->pool, error->message);
}

/* A live file may grow between the reading of its size and of its header. */
static bool outgrown(const struct bytes *bytes)
{
    const struct sfp_header *header = (const struct sfp_header *)bytes->data;
    return bytes->size >= sizeof *header && header->state == SFP_RUNNING &&
           header->used > bytes->size;
}

void recording_add_file(struct recording *recording, const char *path)
{
    struct error error;
    struct bytes bytes = {0};
    bool ok = file_read(path, MAX_IMAGE_BYTES, &bytes, &error);
    for (size_t before = 0; ok && outgrown(&bytes) && bytes.size > before;) {
        before = bytes.size;
        free(bytes.data);
        bytes.data = NULL;
        ok = file_read(path, MAX_IMAGE_BYTES, &bytes, &error);
    }
    if (!ok || !image_parse(recording, path, &bytes, &error)) {
        note_damage(recording, &error);
        recording->unread_images++;
    }
    free(bytes.data);
}

typedef VEC(const char *) paths;

static void take_file(void *context, const char *path, const struct bytes *bytes)
{
    struct recording *recording = context;
    struct error error;
    struct record record;
    if (ends_with(path, SFP_SUFFIX)) {
        /* A second reading says what is wrong, or finds a growing file whole. */
        if (!bytes || !image_parse(recording, path, bytes, &error))
            recording_add_file(recording, path);
    } else if (record_parse(path, bytes, recording->pool, &record, &error)) {
        *VEC_PUSH(recording->records) = record;
    } else {
        note_damage(recording, &error);
    }
}

static void find_records(struct recording *recording, const char *folder, paths *found)
{
    struct error error;
    entries list = {0};
    if (!folder_list(folder, recording->pool, &list, &error))
        note_damage(recording, &error);
    VEC_EACH (entry, list)
        if (ends_with(entry->name, ".json") && *entry->name != '.' &&
            first_sight(recording, entry->name))
            *VEC_PUSH(*found) = intern_format(recording->pool, "%s/%s", folder, entry->name);
    VEC_FREE(list);
}

/* A recording is whole without it, so a damaged one only warns. */
static void add_build(struct recording *recording, const char *folder)
{
    struct error error;
    if (!build_read(recording, folder, &error))
        note_damage(recording, &error);
}

static bool is_outdated(struct recording *recording, const char *folder)
{
    return recording->outdated.count > 0 &&
           map_get(&recording->outdated, (uintptr_t)intern(recording->pool, folder), 0) != NONE;
}

static bool add_tree(struct recording *recording, const char *folder, bool top, paths *found,
                     struct error *error)
{
    entries list = {0};
    if (!folder_list(folder, recording->pool, &list, error))
        return false;
    VEC_EACH (entry, list)
        if (!entry->folder && strcmp(entry->name, BUILD_FILE) == 0)
            add_build(recording, folder);
    uint32_t before = found->count;
    const char *roofline = NULL;
    VEC_EACH (entry, list) {
        AUTO_FREE char *path = format_text("%s/%s", folder, entry->name);
        struct error inner;
        if (*entry->name == '.')
            continue; /* such as the ._ files that a copy through macOS adds */
        if (strcmp(entry->name, NAMES_FOLDER) == 0) {
            if (top || entry->folder)
                *VEC_PUSH(recording->name_folders) = intern(recording->pool, path);
        } else if (strcmp(entry->name, SFP_KEPT_FOLDER) == 0) {
            if (top || entry->folder)
                *VEC_PUSH(recording->kept_folders) = intern(recording->pool, path);
        } else if (!entry->folder) {
            if (ends_with(entry->name, SFP_SUFFIX) && first_sight(recording, entry->name))
                *VEC_PUSH(*found) = intern(recording->pool, path);
            else if (strcmp(entry->name, ROOFLINE_FILE) == 0)
                roofline = intern(recording->pool, path);
        } else if (strcmp(entry->name, RUNS_FOLDER) == 0) {
            find_records(recording, path, found);
        } else if (!is_outdated(recording, path) &&
                   !add_tree(recording, path, false, found, &inner)) {
            note_damage(recording, &inner);
        }
    }
    /* A folder that is named twice, or copied, adds nothing the second time. */
    if (roofline && found->count > before)
        *VEC_PUSH(recording->rooflines) = roofline;
    VEC_FREE(list);
    return true;
}

bool recording_add_folder(struct recording *recording, const char *folder, struct error *error)
{
    if (ends_with(folder, "/" BUILD_FILE)) {
        add_build(recording,
                  intern_span(recording->pool, folder, strlen(folder) - strlen("/" BUILD_FILE)));
        return true;
    }
    struct error cause;
    paths found = {0};
    bool listed = add_tree(recording, folder, true, &found, &cause);
    read_ahead(found.items, found.count, take_file, recording);
    VEC_FREE(found);
    if (listed)
        return true;
    if (starts_with(base_name(folder), "gmon.") && access(folder, F_OK) == 0)
        return fail(error, "%s; 'sfprof gprof' reads gmon.out files", cause.message);
    return fail(error, "%s; name a folder that 'sfprof record' or a profile=1 program wrote",
                cause.message);
}

static bool is_over(const struct recording *recording)
{
    VEC_EACH (record, recording->records)
        if (record->status < 0)
            return false;
    VEC_EACH (image, recording->images)
        if (image->header.state == SFP_RUNNING && image->record == NULL)
            return false;
    return recording->damaged.count == 0;
}

void recording_drop_kept(const struct recording *recording, const char *kept_folder)
{
    /* A link leads to a folder that other recordings share. */
    struct stat status;
    if (lstat(kept_folder, &status) != 0 || !S_ISDIR(status.st_mode) || !is_over(recording))
        return;
    VEC_EACH (module, recording->modules) {
        AUTO_FREE char *path = format_text("%s/%s", kept_folder, module->key);
        unlink(path);
    }
    rmdir(kept_folder);
}

void recording_deinit(struct recording *recording)
{
    VEC_EACH (image, recording->images)
        image_deinit(image);
    VEC_EACH (module, recording->modules)
        VEC_FREE(module->paths);
    VEC_FREE(recording->images);
    VEC_FREE(recording->records);
    VEC_FREE(recording->branches);
    VEC_FREE(recording->call_pairs);
    map_deinit(&recording->branch_index);
    map_deinit(&recording->call_pair_index);
    VEC_FREE(recording->modules);
    VEC_FREE(recording->rooflines);
    VEC_FREE(recording->name_folders);
    VEC_FREE(recording->kept_folders);
    VEC_FREE(recording->damaged);
    VEC_FREE(recording->python_functions);
    map_deinit(&recording->python_index);
    map_deinit(&recording->seen);
    map_deinit(&recording->outdated);
    build_deinit(&recording->build);
}
