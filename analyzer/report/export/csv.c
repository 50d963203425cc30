/* The flat profile as RFC 4180 text. */
#include "report/report.h"
#include "report/text/text.h"
#include "report/utf8.h"

#include <inttypes.h>
#include <string.h>

/* Quotes do not stop a spreadsheet from running a formula; an apostrophe does. */
static void put_field(FILE *out, const char *name)
{
    AUTO_FREE char *text = utf8_text(name);
    char first = text[strspn(text, " \t\r\n")];
    fputs(first && strchr("=+-@", first) ? "\"'" : "\"", out);
    for (const char *at = text; *at; at++) {
        if (*at == '"')
            putc('"', out);
        putc(*at, out);
    }
    fputs("\",", out);
}

bool report_csv(const struct profile *profile, FILE *out, struct error *error)
{
    (void)error;
    fputs("name,module,file,line,calls,calls_at_least,self_seconds,total_seconds,"
          "self_wait_seconds,total_wait_seconds,samples\r\n",
          out);
    VEC_EACH (function, profile->functions) {
        put_field(out, function->name);
        put_field(out, function->module);
        put_field(out, function->file);
        fprintf(out, "%s,", count_or_blank(function->line).text);
        if (function->counted)
            fprintf(out, "%" PRIu64, function->calls);
        fprintf(out, ",%" PRIu64 ",%.6f,%.6f,%.6f,%.6f,%.0f\r\n", function->calls,
                function->self[METRIC_CPU], function->total[METRIC_CPU],
                function->self[METRIC_WAIT], function->total[METRIC_WAIT], function->samples);
    }
    return true;
}
