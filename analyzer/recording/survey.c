#include "recording/survey.h"

#include "base/clock.h"
#include "recording/liveness.h"
#include "recording/pack.h"

/* A process on a network file system writes its file every 16 s, and clients cache for longer. */
#define SILENCE_NS UINT64_C(90000000000)
/* The coarsest dates of a file system. */
#define TICK_NS UINT64_C(2000000000)

/* The second word of a key in the index. */
enum { PROCESS, RECORD, FOLDER };

struct walk {
    struct survey *survey;
    uint64_t now_ns;
    index_list met;   /* processes */
    struct map flows; /* by target: the worst of these */
};
enum { FLOW_ENDED, FLOW_FAILED, FLOW_UNFINISHED };

static bool read_stored_header(const char *path, struct sfp_header *header)
{
    if (!is_in_pack(path))
        return file_read_start(path, header, sizeof *header) == sizeof *header;
    struct bytes bytes = {0};
    struct error ignored;
    bool ok = stored_read(path, SIZE_MAX, &bytes, &ignored) && bytes.size >= sizeof *header;
    if (ok)
        memcpy(header, bytes.data, sizeof *header);
    free(bytes.data);
    return ok;
}

static void read_header(const struct walk *walk, struct surveyed_process *process)
{
    AUTO_FREE char *path = format_text("%s/%s", process->folder, process->name);
    struct sfp_header header;
    process->running = false;
    if (!read_stored_header(path, &header) ||
        memcmp(header.magic, SFP_MAGIC, sizeof header.magic) != 0)
        return;
    bool has_advanced =
        process->start_ns && header.wall_ns > process->wall_ns && header.cpu_ns >= process->cpu_ns;
    process->cores = has_advanced ? seconds(header.cpu_ns - process->cpu_ns) /
                                        seconds(header.wall_ns - process->wall_ns)
                                  : -1;
    process->pid = header.pid;
    process->birth_ticks = header.birth_ticks;
    process->start_ns = header.start_ns;
    process->wall_ns = header.wall_ns;
    process->cpu_ns = header.cpu_ns;
    struct liveness liveness =
        is_in_pack(path) ? (struct liveness){.ended = true} : liveness_of(process->name, &header);
    process->resident_bytes = liveness.resident_bytes;
    process->ended = liveness.ended;
    process->running =
        header.state == SFP_RUNNING && !process->ended &&
        (liveness.local || header.start_ns + header.wall_ns + SILENCE_NS > walk->now_ns);
}

static void meet_process(struct walk *walk, const char *folder, const char *name)
{
    struct survey *survey = walk->survey;
    uint32_t *slot = map_slot(&survey->index, (uintptr_t)name, PROCESS);
    if (*slot == NONE) {
        *slot = survey->processes.count;
        VEC_PUSH(survey->processes)->name = name;
    }
    struct surveyed_process *process = &survey->processes.items[*slot];
    if (process->update == survey->updates)
        return; /* a nested record links its files into two folders */
    process->update = survey->updates;
    process->folder = folder;
    if (!process->ended)
        read_header(walk, process);
    if (process->start_ns)
        *VEC_PUSH(walk->met) = *slot;
}

static void meet_record(struct walk *walk, const char *folder, const char *name)
{
    struct survey *survey = walk->survey;
    uint32_t *slot = map_slot(&survey->index, (uintptr_t)name, RECORD);
    if (*slot == NONE) {
        *slot = survey->records.count;
        VEC_PUSH(survey->records)->status = -1;
    }
    struct surveyed_record *known = &survey->records.items[*slot];
    known->folder = folder;
    if (known->status < 0) {
        AUTO_FREE char *path = format_text("%s/%s", folder, name);
        struct strings pool = {0};
        struct record record;
        struct error ignored;
        if (record_read(path, &pool, &record, &ignored))
            *known = (struct surveyed_record){
                folder, record.skipped ? NULL : intern(&survey->pool, record.flow), record.status};
        strings_deinit(&pool);
    }
    if (known->flow == NULL)
        return;
    uint32_t state = known->status < 0 ? FLOW_UNFINISHED : known->status ? FLOW_FAILED : FLOW_ENDED;
    uint32_t *worst = map_slot(&walk->flows, (uintptr_t)known->flow, 0);
    if (*worst != NONE && *worst >= state)
        return;
    survey->flows_ended += (state == FLOW_ENDED) - (*worst == FLOW_ENDED);
    survey->flows_failed += (state == FLOW_FAILED) - (*worst == FLOW_FAILED);
    *worst = state;
}

/* Gives what the folder holds, until it is listed again. */
static bool list_folder(struct walk *walk, const char *path, entries *list, struct error *error)
{
    struct survey *survey = walk->survey;
    uint32_t *slot = map_slot(&survey->index, (uintptr_t)path, FOLDER);
    if (*slot == NONE) {
        *slot = survey->folders.count;
        VEC_PUSH(survey->folders);
    }
    struct surveyed_folder *folder = &survey->folders.items[*slot];
    uint64_t modified = modified_ns(path);
    bool ok = true;
    if (modified >= survey->since_ns && !(folder->settled && modified == folder->modified_ns)) {
        folder->list.count = 0;
        ok = stored_list(path, &survey->pool, &folder->list, error);
        folder->settled = ok && (is_pack(path) || modified + TICK_NS < walk->now_ns);
        folder->modified_ns = modified;
    }
    *list = folder->list;
    return ok;
}

static bool walk_folder(struct walk *walk, const char *path, struct error *error)
{
    entries list;
    if (!list_folder(walk, path, &list, error))
        return false;
    bool holds_records = strcmp(base_name(path), RUNS_FOLDER) == 0 || is_pack(path);
    VEC_EACH (entry, list) {
        struct error ignored; /* a Flow that runs again removes its folder */
        if (*entry->name == '.' || !strcmp(entry->name, NAMES_FOLDER) ||
            !strcmp(entry->name, SFP_KEPT_FOLDER))
            continue;
        if (entry->folder || ends_with(entry->name, PACK_SUFFIX))
            walk_folder(walk, intern_format(&walk->survey->pool, "%s/%s", path, entry->name),
                        &ignored);
        else if (ends_with(entry->name, SFP_SUFFIX))
            meet_process(walk, path, entry->name);
        else if (holds_records && ends_with(entry->name, RECORD_SUFFIX))
            meet_record(walk, path, entry->name);
    }
    return true;
}

static int newest_first(const void *left, const void *right)
{
    const struct surveyed_process *one = *(struct surveyed_process *const *)left;
    const struct surveyed_process *other = *(struct surveyed_process *const *)right;
    int order = COMPARE(other->running, one->running);
    return order ? order : COMPARE(other->start_ns, one->start_ns);
}

bool survey_update(struct survey *survey, const char *folder, struct error *error)
{
    struct walk walk = {survey, clock_ns(CLOCK_REALTIME), {0}, {0}};
    survey->updates++;
    survey->newest.count = survey->running = survey->flows_ended = survey->flows_failed = 0;
    bool ok = walk_folder(&walk, intern(&survey->pool, folder), error);
    VEC_EACH (index, walk.met) {
        *VEC_PUSH(survey->newest) = &survey->processes.items[*index];
        survey->running += survey->processes.items[*index].running;
    }
    vec_sort(survey->newest.items, survey->newest.count, sizeof(void *), newest_first);
    VEC_FREE(walk.met);
    map_deinit(&walk.flows);
    return ok;
}

static void read_record(struct survey *survey, const char *id, struct recording *recording)
{
    const char *name = intern_format(&survey->pool, "%s" RECORD_SUFFIX, id);
    uint32_t index = map_get(&survey->index, (uintptr_t)name, RECORD);
    if (index == NONE)
        return;
    AUTO_FREE char *path = format_text("%s/%s", survey->records.items[index].folder, name);
    struct record record;
    struct error ignored;
    if (record_read(path, recording->pool, &record, &ignored)) {
        record.cpu_ns = 0; /* or the processes that are left out would count as unrecorded */
        *VEC_PUSH(recording->records) = record;
    }
}

/* Says where the names of a folder's processes may be found. */
static void add_names(const struct survey *survey, const char *folder, struct map *seen,
                      struct recording *recording)
{
    uint32_t index = map_get(&survey->index, (uintptr_t)folder, FOLDER);
    VEC_EACH (entry, survey->folders.items[index].list)
        if (ends_with(entry->name, NAMES_PACK_SUFFIX))
            *VEC_PUSH(recording->name_folders) =
                intern_format(recording->pool, "%s/%s", folder, entry->name);
    /* Flows share theirs, through links. */
    AUTO_FREE char *link = format_text("%s/" SFP_KEPT_FOLDER, folder);
    AUTO_FREE char *real = realpath(link, NULL);
    const char *kept = intern(recording->pool, real);
    if (kept && map_add(seen, (uintptr_t)kept, 0))
        *VEC_PUSH(recording->kept_folders) = kept;
}

static void read_process(struct survey *survey, const struct surveyed_process *process,
                         struct map *seen, struct recording *recording)
{
    AUTO_FREE char *path = format_text("%s/%s", process->folder, process->name);
    uint32_t before = recording->images.count;
    recording_add_file(recording, path);
    const char *id = recording->images.count > before ? recording->images.items[before].record : 0;
    if (id && map_add(seen, (uintptr_t)id, 0))
        read_record(survey, id, recording);
    const char *folder = folder_around(&survey->pool, path);
    if (map_add(seen, (uintptr_t)folder, 0))
        add_names(survey, folder, seen, recording);
}

void survey_read(struct survey *survey, uint32_t most, struct recording *recording)
{
    struct map seen = {0};
    struct map taken = {0};
    for (uint32_t i = 0; i < survey->newest.count; i++) {
        const struct surveyed_process *process = survey->newest.items[i];
        /* The totals of an image include those of the images that it replaced. */
        if (i < most)
            *map_slot(&taken, process->pid, process->birth_ticks) = 0;
        if (map_get(&taken, process->pid, process->birth_ticks) != NONE)
            read_process(survey, process, &seen, recording);
    }
    map_deinit(&seen);
    map_deinit(&taken);
}

const struct surveyed_process *survey_find(struct survey *survey, const struct image *image)
{
    const char *name = intern(&survey->pool, image->file.name);
    return &survey->processes.items[map_get(&survey->index, (uintptr_t)name, PROCESS)];
}

void survey_deinit(struct survey *survey)
{
    VEC_EACH (folder, survey->folders)
        VEC_FREE(folder->list);
    VEC_FREE(survey->newest);
    VEC_FREE(survey->processes);
    VEC_FREE(survey->records);
    VEC_FREE(survey->folders);
    map_deinit(&survey->index);
    strings_deinit(&survey->pool);
}
