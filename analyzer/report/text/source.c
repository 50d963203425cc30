/* The source of the hot functions, with the time and the calls of each line. */
#include "report/report.h"
#include "report/text/source_text.h"
#include "report/text/text.h"

#include <inttypes.h>
#include <string.h>

/* A function is shown if it is on the stack for this share of the CPU or the waiting time. */
#define HOT_SHARE 0.01
/* Lines shown around one that has figures. */
enum { CONTEXT = 3 };

typedef VEC(const struct line *) lines;

static int by_position(const void *left, const void *right)
{
    const struct line *one = *(const struct line *const *)left;
    const struct line *other = *(const struct line *const *)right;
    int order = strcmp(one->file, other->file);
    return order ? order : COMPARE(one->line, other->line);
}

static void print_row(FILE *out, const struct source_text *text, uint64_t number,
                      const struct line *line)
{
    static const struct line quiet;
    line = line ? line : &quiet;
    fprintf(
        out, "%8s %8s %8s %8s %11s %6" PRIu64 "  ", seconds_or_blank(line->self[METRIC_CPU]).text,
        seconds_or_blank(line->library[METRIC_CPU]).text,
        seconds_or_blank(line->total[METRIC_CPU]).text,
        seconds_or_blank(line_wait_seconds(line)).text, count_or_blank(line->calls).text, number);
    if (number <= text->lines.count)
        for (const char *rest = text->lines.items[number - 1]; *rest; rest++)
            putc(*rest == '\t' ? '\t' : visible(*rest), out);
    putc('\n', out);
}

/* Prints lines of one file with those around them, from the function's head if it is there. */
static void print_file(FILE *out, const struct profile *profile, const struct function *function,
                       const struct line *const *first, const struct line *const *end)
{
    const char *path = (*first)->file;
    struct source_text text;
    struct error error;
    print_text(out, source_text_load(profile, path, &text, &error) ? path : error.message, 0);
    fputs("\n    self  library    total  waiting       calls   line\n", out);

    uint64_t next = 1;
    if (text.buffer && path == function->file && function->line > 0 &&
        function->line < (*first)->line) {
        print_row(out, &text, function->line, NULL);
        next = function->line + 1;
    }
    for (const struct line *const *line = first; line < end; line++) {
        uint64_t number = (*line)->line;
        if (text.buffer && number > next + CONTEXT + 1) {
            fprintf(out, next > 1 ? "%54s\n" : "%.0s", "...");
            next = number - CONTEXT;
        }
        for (; text.buffer && next < number; next++)
            print_row(out, &text, next, NULL);
        print_row(out, &text, number, *line);
        uint32_t stop = line + 1 < end ? line[1]->line : UINT32_MAX;
        for (next = number + 1; next < stop && next - number <= CONTEXT && next <= text.lines.count;
             next++)
            print_row(out, &text, next, NULL);
    }
    source_text_deinit(&text);
}

static bool print_function_source(FILE *out, const struct profile *profile, uint32_t index)
{
    const struct function *function = &profile->functions.items[index];
    lines own = {0};
    VEC_EACH (line, profile->lines)
        if (line->function == index)
            *VEC_PUSH(own) = line;
    if (own.count == 0)
        return false;
    VEC_SORT(own, by_position);

    print_function(out, profile, index);
    fprintf(out, ": self %.2f s (%.1f%%), total %.2f s (%.1f%%)", function->self[METRIC_CPU],
            percent(function->self[METRIC_CPU], profile->sum[METRIC_CPU]),
            function->total[METRIC_CPU],
            percent(function->total[METRIC_CPU], profile->sum[METRIC_CPU]));
    if (function->counted)
        fprintf(out, ", %" PRIu64 " call%s", function->calls, plural(function->calls));
    putc('\n', out);
    for (uint32_t first = 0, end = 0; first < own.count; first = end) {
        while (end < own.count && own.items[end]->file == own.items[first]->file)
            end++;
        print_file(out, profile, function, own.items + first, own.items + end);
    }
    putc('\n', out);
    VEC_FREE(own);
    return true;
}

bool report_source(const struct profile *profile, FILE *out, struct error *error)
{
    (void)error;
    bool shown = false;
    VEC_EACH (function, profile->functions) {
        if (function->total[METRIC_CPU] > HOT_SHARE * profile->sum[METRIC_CPU] ||
            function->total[METRIC_WAIT] >
                HOT_SHARE * (profile->sum[METRIC_WAIT] + profile->sum[METRIC_CPU]))
            shown |= print_function_source(out, profile, VEC_INDEX(profile->functions, function));
    }
    if (!shown)
        fputs("No hot function has lines: build the program with -g, as profile=1 does.\n", out);
    return true;
}
