/* A comparison as text, as JSON and as a page. */
#include "base/json.h"
#include "diff/diff.h"
#include "report/page/columns.h"
#include "report/page/pack.h"
#include "report/text/text.h"

#include <string.h>

enum { JSON_FORMAT = 1 };
/* The text shows every significant row, and fills up to this many with others. */
enum { LEAST_ROWS = 15, LEAST_FLOWS = 5 };
enum { BRIEF_FLOWS = 5 };

static void print_side(const char *title, const struct diff_side *side, FILE *out)
{
    fprintf(out, "%-8s", title);
    print_text(out, side->folder, 0);
    if (side->summary.flows.count > 1)
        fprintf(out, ", 1 run of %u Flows\n", side->summary.flows.count);
    else
        fprintf(out, ", %u run%s\n", side->summary.runs, plural(side->summary.runs));
}

static struct figure verdict(const struct change *change)
{
    struct figure figure = {"within noise"};
    if (!change->significant)
        return figure;
    bool faster = change->after < change->before;
    double ratio = faster ? change->before / change->after : change->after / change->before;
    const char *word = faster ? "faster" : "slower";
    if (change->before == 0 || change->after == 0)
        snprintf(figure.text, sizeof figure.text, "%s", faster ? "gone" : "new");
    else if (ratio >= 2)
        snprintf(figure.text, sizeof figure.text, "%.*fx %s", ratio < 10, ratio, word);
    else
        snprintf(figure.text, sizeof figure.text, "%s (%+.0f%%)", word, change_percent(change));
    return figure;
}

static void print_change(const struct change *change, FILE *out)
{
    fprintf(out, "%9.3f %9.3f %+9.3f %9.3f  %-14s ", change->before, change->after,
            change->after - change->before, change->margin, verdict(change).text);
}

/* The name, with its place where another row has the same. */
static void print_name(const struct diff *diff, const struct function *function, FILE *out)
{
    print_text(out, function->name, 0);
    VEC_EACH (row, diff->rows)
        if (row->function != function && strcmp(row->function->name, function->name) == 0) {
            fputs(" (", out);
            print_text(out, function->module, 0);
            if (function->file) {
                fputs(", ", out);
                print_text(out, base_name(function->file), 0);
            }
            putc(')', out);
            break;
        }
    putc('\n', out);
}

static bool is_of_workflows(const struct diff *diff)
{
    return diff->before.summary.flows.count > 1 || diff->after.summary.flows.count > 1;
}

static void print_columns(FILE *out)
{
    fprintf(out, "%9s %9s %9s %9s  %-14s %s\n", "before", "after", "change", "margin", "verdict",
            "name");
}

static void print_memory(const struct diff *diff, FILE *out)
{
    fprintf(out, "%9s %9s %36speak memory\n", size_text(diff->before.summary.peak_bytes).text,
            size_text(diff->after.summary.peak_bytes).text, "");
}

/* Shows the significant ones up to `most`, and fills up to `least` with others. */
static void print_flows(const struct diff *diff, uint32_t least, uint32_t most, FILE *out)
{
    uint32_t left_out[2] = {0};
    VEC_EACH (flow, diff->flows) {
        if (VEC_INDEX(diff->flows, flow) >= (flow->change.significant ? most : least)) {
            left_out[flow->change.significant]++;
            continue;
        }
        print_change(&flow->change, out);
        print_text(out, flow->target, 0);
        putc('\n', out);
    }
    if (left_out[true] > 0)
        fprintf(out, "and %u more Flow%s changed\n", left_out[true], plural(left_out[true]));
    if (left_out[false] > 0)
        fprintf(out, "and %u Flow%s within noise\n", left_out[false], plural(left_out[false]));
}

void diff_print_brief(const struct diff *diff, FILE *out)
{
    print_columns(out);
    print_change(&diff->elapsed, out);
    fputs("elapsed time\n", out);
    print_memory(diff, out);
    print_flows(diff, 0, BRIEF_FLOWS, out);
}

void diff_print_text(const struct diff *diff, FILE *out)
{
    print_side("Before:", &diff->before, out);
    print_side("After:", &diff->after, out);
    fprintf(out,
            "\nSeconds per run. A change counts when it is larger than the margin of noise.\n\n");
    print_columns(out);
    print_change(&diff->cpu, out);
    fputs("total CPU time\n", out);
    bool workflows = is_of_workflows(diff);
    print_change(workflows ? &diff->elapsed : &diff->wall, out);
    fputs(workflows ? "elapsed time\n" : "wall time\n", out);
    print_memory(diff, out);
    if (workflows) {
        putc('\n', out);
        print_flows(diff, LEAST_FLOWS, NONE, out);
    }
    if (diff->rows.count > 0)
        putc('\n', out);

    uint32_t shown = 0;
    for (; shown < diff->rows.count; shown++) {
        const struct diff_row *row = &diff->rows.items[shown];
        if (shown >= LEAST_ROWS && !row->change.significant)
            break;
        print_change(&row->change, out);
        print_name(diff, row->function, out);
    }
    if (shown < diff->rows.count)
        fprintf(out, "and %u more within noise\n", diff->rows.count - shown);
    VEC_EACH (note, diff->notes) {
        putc('\n', out);
        print_wrapped(out, *note, 0);
    }
}

static json_t *change_json(const struct change *change)
{
    return json_pack("{s:f, s:f, s:f, s:b, s:s}", "before_seconds", change->before, "after_seconds",
                     change->after, "margin_seconds", change->margin, "significant",
                     change->significant, "verdict", verdict(change).text);
}

static json_t *row_json(const struct diff_row *row)
{
    const struct function *function = row->function;
    json_t *object = json_pack("{s:o, s:o, s:o}", "name", json_text(function->name), "module",
                               json_text(function->module), "file", json_text(function->file));
    json_t *change = change_json(&row->change);
    json_object_update(object, change);
    json_decref(change);
    return object;
}

static json_t *flows_json(const struct diff *diff)
{
    json_t *flows = json_array();
    VEC_EACH (flow, diff->flows) {
        json_t *object = change_json(&flow->change);
        json_object_set_new(object, "target", json_text(flow->target));
        json_array_append_new(flows, object);
    }
    return flows;
}

static json_t *diff_json(const struct diff *diff)
{
    json_t *functions = json_array();
    VEC_EACH (row, diff->rows)
        json_array_append_new(functions, row_json(row));
    json_t *notes = json_array();
    VEC_EACH (note, diff->notes)
        json_array_append_new(notes, json_text(*note));
    json_t *document =
        allocated(json_pack("{s:i, s:i, s:i, s:o, s:o, s:o, s:o}", "format", JSON_FORMAT,
                            "before_runs", diff->before.summary.runs, "after_runs",
                            diff->after.summary.runs, "total", change_json(&diff->cpu), "wall",
                            change_json(&diff->wall), "functions", functions, "notes", notes));
    json_object_set_new(document, "elapsed", change_json(&diff->elapsed));
    json_object_set_new(document, "memory",
                        json_pack("{s:I, s:I}", "before_bytes",
                                  (json_int_t)diff->before.summary.peak_bytes, "after_bytes",
                                  (json_int_t)diff->after.summary.peak_bytes));
    json_object_set_new(document, "flows", flows_json(diff));
    json_object_set_new(document, "before", json_text(diff->before.folder));
    json_object_set_new(document, "after", json_text(diff->after.folder));
    return document;
}

void diff_print_json(const struct diff *diff, FILE *out)
{
    json_t *document = diff_json(diff);
    json_dumpf(document, out, JSON_INDENT(1) | JSON_REAL_PRECISION(12));
    json_decref(document);
    putc('\n', out);
}

void diff_print_html(const struct diff *diff, FILE *out)
{
    FILE *json = pack_open(diff_html, out);
    put_json(json, diff_json(diff));
    fclose(json);
}
