/* The page of report/page/, with a profile inside it. */
#include "base/json.h"
#include "report/export/json.h"
#include "report/report.h"
#include "report/stack_tree.h"
#include "report/text/source_text.h"

#include <string.h>

/* Made by report/page/SConscript. */
extern const unsigned char page_before_data[];
extern const unsigned char page_after_data[];

/* Source files go in hottest first, while they fit. */
#define SOURCE_BYTES ((size_t)4 << 20)

static json_t *index_json(uint32_t index)
{
    return index == NONE ? json_null() : json_integer(index);
}

static json_t *stacks_json(const struct profile *profile)
{
    stack_tree tree = stack_tree_of(profile, NULL);
    json_t *list = json_array();
    VEC_EACH (node, tree)
        json_array_append_new(list, json_pack("[o, o, i, f, f]", index_json(node->parent),
                                              index_json(node->function), node->program,
                                              node->self[METRIC_CPU], node->self[METRIC_WAIT]));
    VEC_FREE(tree);
    return list;
}

/* Gives the lines, and takes their size from `room`; or gives NULL and the reason. */
static json_t *lines_json(const struct profile *profile, const char *path, size_t *room,
                          struct error *reason)
{
    struct source_text text;
    if (!source_text_load(profile, path, &text, reason))
        return NULL;
    size_t size = 0;
    VEC_EACH (line, text.lines)
        size += strlen(*line) + 1;
    json_t *lines = NULL;
    if (size <= *room) {
        *room -= size;
        lines = json_array();
        VEC_EACH (line, text.lines)
            json_array_append_new(lines, json_text(*line));
    } else {
        error_set(reason, "%s does not fit in the page; 'sfprof report --format=source' prints it",
                  path);
    }
    source_text_deinit(&text);
    return lines;
}

static json_t *sources_json(const struct profile *profile)
{
    json_t *list = json_array();
    struct map seen = {0};
    size_t room = SOURCE_BYTES;
    VEC_EACH (line, profile->lines) {
        uint32_t *slot = map_slot(&seen, (uintptr_t)line->file, 0);
        if (*slot != NONE)
            continue;
        *slot = 0;
        struct error reason;
        json_t *lines = lines_json(profile, line->file, &room, &reason);
        json_array_append_new(list, json_pack("{s:o, s:o}", "file", json_text(line->file),
                                              lines ? "lines" : "missing",
                                              lines ? lines : json_text(reason.message)));
    }
    map_deinit(&seen);
    return list;
}

/* Only a '<' can end a script element, and JSON has one only in a string, where it can be escaped.
 */
static int put_in_script(const char *json, size_t size, void *out)
{
    for (size_t i = 0; i < size; i++) {
        if (json[i] == '<')
            fputs("\\u003c", out);
        else
            putc_unlocked(json[i], out);
    }
    return 0;
}

bool report_html(const struct profile *profile, FILE *out, struct error *error)
{
    (void)error;
    json_t *data =
        allocated(json_pack("{s:o, s:o, s:o}", "profile", profile_json(profile), "stacks",
                            stacks_json(profile), "sources", sources_json(profile)));
    fputs((const char *)page_before_data, out);
    json_dump_callback(data, put_in_script, out, JSON_COMPACT | JSON_REAL_PRECISION(9));
    fputs((const char *)page_after_data, out);
    json_decref(data);
    return true;
}
