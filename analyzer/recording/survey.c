#include "recording/survey.h"

#include "base/clock.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/utsname.h>
#include <unistd.h>

/* A process on a network file system writes its file every 16 s, and clients cache for longer. */
#define SILENCE_NS UINT64_C(90000000000)
/* The coarsest dates of a file system. */
#define TICK_NS UINT64_C(2000000000)

/* The second word of a key in the index. */
enum { PROCESS, RECORD, FOLDER };

struct walk {
    struct survey *survey;
    uint64_t now_ns;
    const char *local; /* how the files of this host's processes start */
    index_list met;    /* processes */
    struct map flows;  /* by target: the worst of these */
};
enum { FLOW_ENDED, FLOW_FAILED, FLOW_UNFINISHED };

static ssize_t read_start(const char *path, void *start, size_t size)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return -1;
    ssize_t length = read(file, start, size);
    close(file);
    return length;
}

/* A process that was killed leaves the header of one that runs, so the kernel is asked. */
static bool is_alive(struct surveyed_process *process)
{
    enum { STATE = 3, BIRTH = 22, RESIDENT = 24 };
    AUTO_FREE char *path = format_text("/proc/%" PRIu32 "/stat", process->pid);
    char text[1024] = "";
    read_start(path, text, sizeof text - 1);
    const char *fields[RESIDENT + 1];
    char *rest = strrchr(text, ')');
    for (int i = STATE - 1; i <= RESIDENT; i++)
        if ((fields[i] = strsep(&rest, " ")) == NULL)
            return false;
    process->resident_bytes = strtoull(fields[RESIDENT], NULL, 10) * (uint64_t)getpagesize();
    return *fields[STATE] != 'Z' && strtoull(fields[BIRTH], NULL, 10) == process->birth_ticks;
}

static void read_header(const struct walk *walk, struct surveyed_process *process)
{
    AUTO_FREE char *path = format_text("%s/%s", process->folder, process->name);
    struct sfp_header header;
    process->running = false;
    if (read_start(path, &header, sizeof header) != sizeof header ||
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
    AUTO_FREE char *local = format_text("%s-%" PRIu32 "-", walk->local, header.pid);
    bool is_local = starts_with(process->name, local);
    /* One that is marked as replaced goes on if its exec fails. */
    process->ended = header.state == SFP_EXITED || (is_local && !is_alive(process));
    process->running = header.state == SFP_RUNNING && !process->ended &&
                       (is_local || header.start_ns + header.wall_ns + SILENCE_NS > walk->now_ns);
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
    if (known->status < 0) {
        AUTO_FREE char *path = format_text("%s/%s", folder, name);
        struct strings pool = {0};
        struct record record;
        struct error ignored;
        if (record_read(path, &pool, &record, &ignored))
            *known = (struct surveyed_record){
                record.skipped ? NULL : intern(&survey->pool, record.flow), record.status};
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
        ok = folder_list(path, &survey->pool, &folder->list, error);
        folder->settled = ok && modified + TICK_NS < walk->now_ns;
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
    bool holds_records = strcmp(base_name(path), RUNS_FOLDER) == 0;
    VEC_EACH (entry, list) {
        struct error ignored; /* a Flow that runs again removes its folder */
        if (*entry->name == '.' || !strcmp(entry->name, NAMES_FOLDER) ||
            !strcmp(entry->name, SFP_KEPT_FOLDER))
            continue;
        if (entry->folder)
            walk_folder(walk, intern_format(&walk->survey->pool, "%s/%s", path, entry->name),
                        &ignored);
        else if (ends_with(entry->name, SFP_SUFFIX))
            meet_process(walk, path, entry->name);
        else if (holds_records && ends_with(entry->name, ".json"))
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
    struct utsname host = {0};
    uname(&host);
    struct walk walk = {survey, clock_ns(CLOCK_REALTIME), host.nodename, {0}, {0}};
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

static void read_process(const struct surveyed_process *process, struct map *seen,
                         struct recording *recording)
{
    AUTO_FREE char *path = format_text("%s/%s", process->folder, process->name);
    uint32_t before = recording->images.count;
    recording_add_file(recording, path);
    const char *id = recording->images.count > before ? recording->images.items[before].record : 0;
    if (id && map_add(seen, (uintptr_t)id, 0)) {
        AUTO_FREE char *file = record_path(process->folder, id);
        struct record record;
        struct error ignored;
        if (record_read(file, recording->pool, &record, &ignored)) {
            record.cpu_ns = 0; /* or the processes that are left out would count as unrecorded */
            *VEC_PUSH(recording->records) = record;
        }
    }
    if (!map_add(seen, (uintptr_t)process->folder, 0))
        return;
    /* Flows share theirs, through links. */
    AUTO_FREE char *link = format_text("%s/" SFP_KEPT_FOLDER, process->folder);
    AUTO_FREE char *real = realpath(link, NULL);
    const char *kept = intern(recording->pool, real);
    if (kept && map_add(seen, (uintptr_t)kept, 0))
        *VEC_PUSH(recording->kept_folders) = kept;
}

void survey_read(const struct survey *survey, uint32_t most, struct recording *recording)
{
    struct map seen = {0};
    struct map taken = {0};
    for (uint32_t i = 0; i < survey->newest.count; i++) {
        const struct surveyed_process *process = survey->newest.items[i];
        /* The totals of an image include those of the images that it replaced. */
        if (i < most)
            *map_slot(&taken, process->pid, process->birth_ticks) = 0;
        if (map_get(&taken, process->pid, process->birth_ticks) != NONE)
            read_process(process, &seen, recording);
    }
    map_deinit(&seen);
    map_deinit(&taken);
}

const struct surveyed_process *survey_find(struct survey *survey, const struct image *image)
{
    const char *name = intern(&survey->pool, base_name(image->path));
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
