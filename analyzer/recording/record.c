/* The file that describes one `sfprof record`. */
#include "base/json.h"
#include "recording/machine.h"
#include "recording/pack.h"
#include "recording/recording.h"
#include "sfprof/common.h"

#include <string.h>
#include <unistd.h>

char *record_path(const char *folder, const char *id)
{
    return format_text("%s/" RUNS_FOLDER "/%s" RECORD_SUFFIX, folder, id);
}

/* Records of the first release have neither the machine nor the variables. */
static void unpack_setting(json_t *document, struct strings *pool, struct record *record)
{
    json_t *cpu;
    json_int_t bytes;
    int cores;
    if (json_unpack(json_object_get(document, "machine"), "{s:o, s:i, s:I}", "cpu", &cpu, "cores",
                    &cores, "memory_bytes", &bytes) != 0 ||
        cores < 1 || cores > MOST_CORES || bytes < 1)
        return;
    record->machine =
        (struct machine){intern(pool, json_string_value(cpu)), (uint32_t)cores, (uint64_t)bytes};
    const json_t *variables = json_object_get(document, "variables");
    AUTO_FREE char *text = json_is_object(variables) ? json_dumps(variables, JSON_COMPACT) : NULL;
    record->variables = intern(pool, text);
    const char *value = json_string_value(json_object_get(variables, "OMP_NUM_THREADS"));
    long threads = value ? strtol(value, NULL, 10) : 0;
    record->threads = (uint32_t)(threads > 0 && threads <= MOST_CORES ? threads : cores);
}

static bool unpack(json_t *document, const char *path, struct strings *pool, struct record *record,
                   struct error *error)
{
    if (json_integer_value(json_object_get(document, "format")) > SFP_VERSION)
        return fail(error, "%s: its format is newer than this sfprof's; upgrade sfprof", path);
    json_int_t start = 0;
    json_int_t wall = 0;
    json_int_t cpu = 0;
    json_error_t cause;
    struct record read = {.status = -1};
    if (json_unpack_ex(document, &cause, 0, "{s:s, s?s, s:s, s?s, s?s, s:I, s:I, s:I, s:i}", "id",
                       &read.id, "outer", &read.outer, "command", &read.command, "flow", &read.flow,
                       "skipped", &read.skipped, "start_ns", &start, "wall_ns", &wall, "cpu_ns",
                       &cpu, "status", &read.status) != 0)
        return fail(error, "%s: damaged: %s", path, cause.text);
    if (start < 0 || wall < 0 || cpu < 0)
        return fail(error, "%s: damaged: a time is negative", path);
    *record = (struct record){
        .id = intern(pool, read.id),
        .outer = intern(pool, read.outer),
        .command = intern(pool, read.command),
        .flow = intern(pool, read.flow),
        .skipped = intern(pool, read.skipped),
        .start_ns = (uint64_t)start,
        .wall_ns = (uint64_t)wall,
        .cpu_ns = (uint64_t)cpu,
        .status = read.status,
    };
    unpack_setting(document, pool, record);
    return true;
}

bool record_parse(const char *path, const struct bytes *bytes, struct strings *pool,
                  struct record *record, struct error *error)
{
    json_t *document = json_parse(path, bytes, error);
    bool ok = document && unpack(document, path, pool, record, error);
    json_decref(document);
    return ok;
}

bool record_read(const char *path, struct strings *pool, struct record *record, struct error *error)
{
    struct bytes bytes = {0};
    bool ok = stored_read(path, MAX_RECORD_BYTES, &bytes, error) &&
              record_parse(path, &bytes, pool, record, error);
    free(bytes.data);
    return ok;
}

static json_t *own_variables(void)
{
    json_t *variables = json_object();
    char names[] = PERFORMANCE_VARIABLES;
    char *rest = names;
    for (const char *name; (name = strsep(&rest, " "));)
        if (getenv(name))
            json_object_set_new(variables, name, json_text(getenv(name)));
    return variables;
}

static void pack_setting(json_t *document, const struct record *record)
{
    static struct machine own; /* a record is written as it starts and as it ends */
    bool is_own = record->machine.cores == 0;
    if (is_own && own.cores == 0)
        own = this_machine();
    json_object_set_new(document, "machine", machine_json(is_own ? &own : &record->machine));
    json_object_set_new(document, "variables",
                        is_own ? own_variables() : json_loads(record->variables, 0, NULL));
}

struct bytes record_file(const struct record *record)
{
    json_t *document = allocated(json_pack(
        "{s:i, s:s, s:o*, s:o, s:o*, s:o*, s:I, s:I, s:I, s:i}", "format", SFP_VERSION, "id",
        record->id, "outer", record->outer ? json_text(record->outer) : NULL, "command",
        json_text(record->command), "flow", record->flow ? json_text(record->flow) : NULL,
        "skipped", record->skipped ? json_text(record->skipped) : NULL, "start_ns",
        (json_int_t)record->start_ns, "wall_ns", (json_int_t)record->wall_ns, "cpu_ns",
        (json_int_t)record->cpu_ns, "status", record->status));
    pack_setting(document, record);
    char *text = allocated(json_dumps(document, JSON_INDENT(1)));
    json_decref(document);
    return (struct bytes){(uint8_t *)text, strlen(text)};
}

bool record_write(const char *folder, const struct record *record, struct error *error)
{
    AUTO_FREE char *runs = format_text("%s/" RUNS_FOLDER, folder);
    AUTO_FREE char *path = record_path(folder, record->id);
    struct bytes bytes = record_file(record);
    bool ok = folder_make(runs, error) && file_write(path, &bytes, error);
    free(bytes.data);
    return ok;
}

void record_remove(const char *folder, const struct record *record)
{
    AUTO_FREE char *path = record_path(folder, record->id);
    unlink(path);
}
