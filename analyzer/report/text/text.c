#include "report/text/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { PAGE_WIDTH = 100 };

double percent(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : 0;
}

struct figure seconds_or_blank(double time)
{
    struct figure figure = {""};
    if (time > 0)
        snprintf(figure.text, sizeof figure.text, "%.2f", time);
    return figure;
}

struct figure count_or_blank(uint64_t count)
{
    struct figure figure = {""};
    if (count > 0)
        snprintf(figure.text, sizeof figure.text, "%" PRIu64, count);
    return figure;
}

struct figure size_text(uint64_t bytes)
{
    static const char *const units[] = {"kB", "MB", "GB", "TB"};
    double size = (double)bytes / 1000;
    size_t unit = 0;
    for (; size >= 1000 && unit + 1 < COUNT_OF(units); unit++)
        size /= 1000;
    struct figure figure;
    snprintf(figure.text, sizeof figure.text, "%.1f %s", size, units[unit]);
    return figure;
}

struct figure metric_text(enum metric metric, double value)
{
    enum unit unit = metrics[metric].unit;
    return unit == UNIT_SECONDS               ? seconds_or_blank(value)
           : unit == UNIT_BYTES && value >= 1 ? size_text((uint64_t)llround(value))
                                              : count_or_blank((uint64_t)llround(value));
}

const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static void put_visible(FILE *out, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        putc(visible(text[i]), out);
}

void print_text(FILE *out, const char *text, size_t width)
{
    size_t length = cut_length(text, width);
    put_visible(out, text, length);
    fputs(text[length] ? "..." : "", out);
}

void print_function(FILE *out, const struct profile *profile, uint32_t function)
{
    const struct function *row = &profile->functions.items[function];
    print_text(out, row->name, 0);
    bool ambiguous = row->role == ROLE_LIBRARY || (*row->module && profile->programs.count > 1);
    if (ambiguous && !starts_with(row->name, row->module)) {
        fputs(" (", out);
        print_text(out, row->module, 0);
        putc(')', out);
    }
}

void print_place(FILE *out, const struct profile *profile, uint32_t function, const char *file,
                 uint32_t line)
{
    if (file) {
        print_text(out, base_name(file), 0);
        fprintf(out, ":%u  ", line);
    }
    print_function(out, profile, function);
}

void print_line(FILE *out, const struct profile *profile, uint32_t function, uint32_t line)
{
    const struct line *known = line == NONE ? NULL : &profile->lines.items[line];
    print_place(out, profile, function, known ? known->file : NULL, known ? known->line : 0);
}

void print_wrapped(FILE *out, const char *text, int indent)
{
    for (size_t column = 0; *text;) {
        size_t gap = strspn(text, " ");
        size_t word = strcspn(text + gap, " ");
        if (column > 0 && column + gap + word > PAGE_WIDTH) {
            column = (size_t)fprintf(out, "\n%*s", indent, "") - 1;
            text += gap;
            gap = 0;
        }
        put_visible(out, text, gap + word);
        column += gap + word;
        text += gap + word;
    }
    putc('\n', out);
}
