/* The hottest source lines. */
#include "report/report.h"
#include "report/text/text.h"

void print_hot_lines(FILE *out, const struct profile *profile, uint32_t limit)
{
    fputs("      %   seconds  of which in libraries  line\n", out);
    for (uint32_t i = 0; i < profile->lines.count && i < limit; i++) {
        const struct line *line = &profile->lines.items[i];
        double time = line_seconds(line);
        if (time == 0)
            break;
        fprintf(out, " %6.2f %9.2f %22s  ", percent(time, profile->sum[METRIC_CPU]), time,
                seconds_or_blank(line->library[METRIC_CPU]).text);
        print_place(out, profile, line->function, line->file, line->line);
        putc('\n', out);
    }
}

bool report_lines(const struct profile *profile, FILE *out, struct error *error)
{
    (void)error;
    if (profile->lines.count == 0) {
        fputs("No line is known: build the program with -g, as profile=1 does.\n", out);
        return true;
    }
    fputs("Lines:\n\n", out);
    print_hot_lines(out, profile, UINT32_MAX);
    return true;
}
