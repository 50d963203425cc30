/* A comparison as text. */
#include "diff/diff.h"

#include <string.h>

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

struct figure verdict(const struct change *change)
{
    if (change->failure == FAILED_BEFORE)
        return (struct figure){"failed before"};
    if (change->failure == FAILED_AFTER)
        return (struct figure){"failed"};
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

/* Shows the significant and failed ones up to `most`, and fills up to `least` with others. */
static void print_flows(const struct diff *diff, uint32_t least, uint32_t most, FILE *out)
{
    uint32_t left_out[2] = {0};
    VEC_EACH (flow, diff->flows) {
        bool notable = flow->change.significant || flow->change.failure;
        if (VEC_INDEX(diff->flows, flow) >= (notable ? most : least)) {
            left_out[notable]++;
            continue;
        }
        print_change(&flow->change, out);
        print_text(out, flow->target, 0);
        putc('\n', out);
    }
    if (left_out[true] > 0)
        fprintf(out, "and %u more Flow%s changed or failed\n", left_out[true],
                plural(left_out[true]));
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
