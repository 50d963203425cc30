/* Finding the files of a recording, and reading them. */
#include "base/read_ahead.h"
#include "recording/pack.h"
#include "recording/recording.h"

#include <errno.h>
#include <unistd.h>

/* A process file cannot address nodes past 32 GiB; real ones are a few MiB. */
#define MAX_IMAGE_BYTES ((size_t)4 << 30)

struct search {
    struct recording *recording;
    /* Base names are unique to a process, a record or a pack. Nested records link the same files
     * into two folders, and a file is both loose and packed for a moment. */
    struct map names;                /* LISTED or TAKEN */
    VEC(char *) found;               /* each is freed as it is taken */
    VEC(struct file_place) vanished; /* since they were listed */
};
enum { LISTED, TAKEN };

/* What a file holds: a pack's members, or else itself as the only one. */
struct contents {
    struct pack pack;
    bool ok;
    bool vanished;
    struct error *error; /* unless `ok` */
};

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

static bool read_process_file(const char *path, struct bytes *bytes, struct error *error)
{
    bool ok = file_read(path, MAX_IMAGE_BYTES, bytes, error);
    for (size_t before = 0; ok && outgrown(bytes) && bytes->size > before;) {
        before = bytes->size;
        free(bytes->data);
        bytes->data = NULL;
        ok = file_read(path, MAX_IMAGE_BYTES, bytes, error);
    }
    return ok;
}

static void note_unread(struct recording *recording, const char *path, const struct error *error)
{
    note_damage(recording, error);
    recording->unread_images += !ends_with(path, RECORD_SUFFIX);
}

static struct file_place place_of(struct strings *pool, const char *path)
{
    const char *name = base_name(path);
    return (struct file_place){folder_around(pool, path),
                               is_in_pack(path) ? intern_span(pool, path, (size_t)(name - path - 1))
                                                : NULL,
                               intern(pool, name)};
}

static void add_bytes(struct recording *recording, struct file_place file,
                      const struct bytes *bytes)
{
    struct error error;
    struct record record;
    if (ends_with(file.name, SFP_SUFFIX)) {
        if (!image_parse(recording, file, bytes, &error))
            note_unread(recording, file.name, &error);
        return;
    }
    AUTO_FREE char *path = file_path(file);
    if (record_parse(path, bytes, recording->pool, &record, &error))
        *VEC_PUSH(recording->records) = record;
    else
        note_unread(recording, path, &error);
}

void recording_add_file(struct recording *recording, const char *path)
{
    struct error error;
    struct bytes bytes = {0};
    if (is_in_pack(path) ? stored_read(path, MAX_IMAGE_BYTES, &bytes, &error)
                         : read_process_file(path, &bytes, &error))
        add_bytes(recording, place_of(recording->pool, path), &bytes);
    else
        note_unread(recording, path, &error);
    free(bytes.data);
}

static size_t read_contents(const char *path, void *result)
{
    struct contents *contents = result;
    struct bytes *bytes = &contents->pack.bytes;
    struct error error;
    *contents = (struct contents){0};
    contents->ok = is_pack(path)                 ? pack_read(path, &contents->pack, &error)
                   : ends_with(path, SFP_SUFFIX) ? read_process_file(path, bytes, &error)
                                                 : file_read(path, MAX_RECORD_BYTES, bytes, &error);
    if (!contents->ok) {
        contents->vanished = access(path, F_OK) != 0 && errno == ENOENT;
        contents->error = memcpy(allocate(1, sizeof error), &error, sizeof error);
    }
    return bytes->size;
}

static uint32_t *state_of(struct search *search, const char *name)
{
    return map_slot(&search->names, (uintptr_t)name, 0);
}

static void take(struct search *search, struct file_place file, const struct bytes *bytes)
{
    uint32_t *state = state_of(search, file.name);
    if (*state == TAKEN)
        return;
    *state = TAKEN;
    add_bytes(search->recording, file, bytes);
}

static void take_contents(void *context, const char *path, void *result)
{
    struct search *search = context;
    struct strings *pool = search->recording->pool;
    struct contents *contents = result;
    struct file_place file = place_of(pool, path);
    if (contents->vanished && !is_pack(path))
        *VEC_PUSH(search->vanished) = file;
    else if (!contents->ok)
        note_unread(search->recording, path, contents->error);
    else if (!is_pack(path))
        take(search, file, &contents->pack.bytes);
    VEC_EACH (member, contents->pack.members)
        if (ends_with(member->name, SFP_SUFFIX) || ends_with(member->name, RECORD_SUFFIX))
            take(search,
                 (struct file_place){file.folder, intern(pool, path), intern(pool, member->name)},
                 &member->bytes);
    pack_deinit(&contents->pack);
    free(contents->error);
    free((char *)path);
}

static void list_file(struct search *search, const char *folder, const char *name)
{
    uint32_t *state = state_of(search, name);
    if (*state != NONE || *name == '.')
        return;
    *state = LISTED;
    *VEC_PUSH(search->found) = format_text("%s/%s", folder, name);
}

/* Lists the files that have a suffix. False if the folder cannot be read. */
static bool list_files(struct search *search, const char *folder, const char *suffix,
                       struct error *error)
{
    entries list = {0};
    bool ok = folder_list(folder, search->recording->pool, &list, error);
    VEC_EACH (entry, list)
        if (!entry->folder && ends_with(entry->name, suffix))
            list_file(search, folder, entry->name);
    VEC_FREE(list);
    return ok;
}

static void list_records(struct search *search, const char *folder, const char *runs)
{
    struct error error;
    if (list_files(search, runs, RECORD_SUFFIX, &error))
        return;
    /* Its record may have been packed just now. */
    if (access(runs, F_OK) == 0 || !list_files(search, folder, PACK_SUFFIX, &error))
        note_damage(search->recording, &error);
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

static bool list_tree(struct search *search, const char *folder, bool top, struct error *error)
{
    struct recording *recording = search->recording;
    entries list = {0};
    if (!folder_list(folder, recording->pool, &list, error))
        return false;
    VEC_EACH (entry, list)
        if (!entry->folder && strcmp(entry->name, BUILD_FILE) == 0)
            add_build(recording, folder);
    uint32_t before = search->found.count;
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
            if (ends_with(entry->name, SFP_SUFFIX) || ends_with(entry->name, PACK_SUFFIX))
                list_file(search, folder, entry->name);
            else if (ends_with(entry->name, NAMES_PACK_SUFFIX))
                *VEC_PUSH(recording->name_folders) = intern(recording->pool, path);
            else if (strcmp(entry->name, ROOFLINE_FILE) == 0)
                roofline = intern(recording->pool, path);
        } else if (strcmp(entry->name, RUNS_FOLDER) == 0) {
            list_records(search, folder, path);
        } else if (!is_outdated(recording, path) && !list_tree(search, path, false, &inner)) {
            note_damage(recording, &inner);
        }
    }
    /* A folder that is named twice, or copied, adds nothing the second time. */
    if (roofline && search->found.count > before)
        *VEC_PUSH(recording->rooflines) = roofline;
    VEC_FREE(list);
    return true;
}

static bool list_named(struct search *search, const char *folder, struct error *error)
{
    if (ends_with(folder, "/" BUILD_FILE)) {
        add_build(search->recording, folder_around(search->recording->pool, folder));
        return true;
    }
    struct error cause;
    if (list_tree(search, folder, true, &cause))
        return true;
    if (starts_with(base_name(folder), "gmon.") && access(folder, F_OK) == 0)
        return fail(error, "%s; 'sfprof gprof' reads gmon.out files", cause.message);
    return fail(error, "%s; name a folder that 'sfprof record' or a profile=1 program wrote",
                cause.message);
}

static void read_found(struct search *search)
{
    const struct reading reading = {read_contents, take_contents, search, sizeof(struct contents)};
    read_ahead((const char *const *)search->found.items, search->found.count, &reading);
    VEC_FREE(search->found);
}

/* A record that ends while its folder is read replaces its files by packs. */
static void follow_vanished(struct search *search)
{
    struct strings *pool = search->recording->pool;
    struct error error;
    struct map listed = {0};
    VEC_EACH (file, search->vanished) {
        const char *folder =
            ends_with(file->name, RECORD_SUFFIX) ? folder_around(pool, file->folder) : file->folder;
        if (map_add(&listed, (uintptr_t)folder, 0))
            list_files(search, folder, PACK_SUFFIX, &error);
    }
    map_deinit(&listed);
    read_found(search);
    VEC_EACH (file, search->vanished)
        if (*state_of(search, file->name) != TAKEN) {
            error_set(&error, "%s/%s: %s", file->folder, file->name, strerror(ENOENT));
            note_unread(search->recording, file->name, &error);
        }
}

bool recording_add_folders(struct recording *recording, const char *const *folders, size_t count,
                           struct error *error)
{
    struct search search = {.recording = recording};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = list_named(&search, folders[i], error);
    read_found(&search);
    follow_vanished(&search);
    map_deinit(&search.names);
    VEC_FREE(search.vanished);
    return ok;
}
