/* A comparison as JSON, alone or inside its page. */
#include "diff/diff.h"
#include "report/export/json_writer.h"
#include "report/page/pack.h"

enum { JSON_FORMAT = 1 };

static void emit_change(struct json_writer *json, const struct change *change)
{
    EMIT(json, "before_seconds", change->before);
    EMIT(json, "after_seconds", change->after);
    EMIT(json, "margin_seconds", change->margin);
    EMIT_FIELD(json, change, significant);
    emit_text(json, "verdict", verdict(change).text);
}

static void emit_total(struct json_writer *json, const char *key, const struct change *change)
{
    emit_open(json, key, '{');
    emit_change(json, change);
    emit_close(json, '}');
}

static void emit_row(struct json_writer *json, const struct diff_row *row)
{
    EMIT_FIELD(json, row->function, name);
    EMIT_FIELD(json, row->function, module);
    EMIT_FIELD(json, row->function, file);
    emit_change(json, &row->change);
}

static void emit_flow(struct json_writer *json, const struct diff_flow *flow)
{
    EMIT_FIELD(json, flow, target);
    emit_change(json, &flow->change);
}

static void emit_diff(struct json_writer *json, const struct diff *diff)
{
    emit_open(json, NULL, '{');
    EMIT(json, "format", JSON_FORMAT);
    EMIT(json, "before", diff->before.folder);
    EMIT(json, "after", diff->after.folder);
    EMIT(json, "before_runs", diff->before.summary.runs);
    EMIT(json, "after_runs", diff->after.summary.runs);
    emit_total(json, "total", &diff->cpu);
    emit_total(json, "wall", &diff->wall);
    emit_total(json, "elapsed", &diff->elapsed);
    emit_open(json, "memory", '{');
    EMIT(json, "before_bytes", diff->before.summary.peak_bytes);
    EMIT(json, "after_bytes", diff->after.summary.peak_bytes);
    emit_close(json, '}');
    EMIT_OBJECTS(json, "flows", diff->flows, emit_flow(json, item));
    EMIT_OBJECTS(json, "functions", diff->rows, emit_row(json, item));
    EMIT_VALUES(json, "notes", diff->notes, *item);
    emit_close(json, '}');
}

void diff_print_json(const struct diff *diff, FILE *out)
{
    emit_diff(&(struct json_writer){.out = out}, diff);
}

void diff_print_html(const struct diff *diff, FILE *out)
{
    struct json_writer json = {.out = pack_open(diff_html, out), .compact = true};
    emit_diff(&json, diff);
    fclose(json.out);
}
