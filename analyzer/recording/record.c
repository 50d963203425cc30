/* The file that describes one `sfprof record`. */
#include "base/json.h"
#include "recording/recording.h"

#include <unistd.h>

#define MAX_RECORD_BYTES ((size_t)64 << 20)

char *record_path(const char *folder, const char *id)
{
    return format_text("%s/" RUNS_FOLDER "/%s.json", folder, id);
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
    return true;
}

bool record_read(const char *path, struct strings *pool, struct record *record, struct error *error)
{
    struct bytes bytes;
    if (!file_read(path, MAX_RECORD_BYTES, &bytes, error))
        return false;
    json_error_t cause;
    json_t *document = json_loadb((const char *)bytes.data, bytes.size, 0, &cause);
    bool ok = document ? unpack(document, path, pool, record, error)
                       : fail(error, "%s: damaged: %s", path, cause.text);
    json_decref(document);
    free(bytes.data);
    return ok;
}

bool record_write(const char *folder, const struct record *record, struct error *error)
{
    AUTO_FREE char *runs = format_text("%s/" RUNS_FOLDER, folder);
    AUTO_FREE char *path = record_path(folder, record->id);
    struct output output;
    if (!folder_make(runs, error) || !output_open(&output, path, error))
        return false;
    json_t *document = allocated(json_pack(
        "{s:i, s:s, s:o*, s:o, s:o*, s:o*, s:I, s:I, s:I, s:i}", "format", SFP_VERSION, "id",
        record->id, "outer", record->outer ? json_text(record->outer) : NULL, "command",
        json_text(record->command), "flow", record->flow ? json_text(record->flow) : NULL,
        "skipped", record->skipped ? json_text(record->skipped) : NULL, "start_ns",
        (json_int_t)record->start_ns, "wall_ns", (json_int_t)record->wall_ns, "cpu_ns",
        (json_int_t)record->cpu_ns, "status", record->status));
    json_dumpf(document, output.stream, JSON_INDENT(1));
    json_decref(document);
    return output_close(&output, true, error);
}

void record_remove(const char *folder, const struct record *record)
{
    AUTO_FREE char *path = record_path(folder, record->id);
    unlink(path);
}
