/* The flat profile as an RSF dataset, with its data after its header as in a pipe. */
#include "report/report.h"

#include <string.h>

static const char *const columns[] = {"self seconds", "total seconds", "calls", "self wait seconds",
                                      "total wait seconds"};

/* RSF has no escapes: a quote would end the value, and the rest could read as a parameter. Some of
 * Madagascar's readers also find key=value inside quotes, and take only short lines. */
enum { MAX_VALUE = 200 };

static void print_value(FILE *out, const char *key, size_t number, const char *text)
{
    fprintf(out, "\t%s%zu=\"", key, number);
    for (size_t i = 0; text[i] && i < MAX_VALUE; i++) {
        unsigned char byte = (unsigned char)text[i];
        if (byte < ' ' || byte > '~' || strchr("\"=\\%", byte))
            fprintf(out, "%%%02X", byte);
        else
            putc(byte, out);
    }
    fputs("\"\n", out);
}

bool report_rsf(const struct profile *profile, FILE *out, struct error *error)
{
    (void)error;
    fprintf(out,
            "sfprof report: a flat profile, hottest function first; calls are -1 where unknown\n\n"
            "\tn1=%u o1=1 d1=1 label1=\"Function\"\n"
            "\tn2=%zu o2=1 d2=1 label2=\"Column\"\n"
            "\tesize=4 data_format=\"native_float\"\n",
            profile->functions.count, COUNT_OF(columns));
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        print_value(out, "column", i + 1, columns[i]);
    for (size_t i = 0; i < profile->functions.count; i++)
        print_value(out, "function", i + 1, profile->functions.items[i].name);
    fputs("\tin=\"stdin\"\n\n\f\f\004", out);

    for (size_t column = 0; column < COUNT_OF(columns); column++)
        VEC_EACH (function, profile->functions) {
            const double row[COUNT_OF(columns)] = {
                function->self[METRIC_CPU],
                function->total[METRIC_CPU],
                function->counted ? (double)function->calls : -1,
                function->self[METRIC_WAIT],
                function->total[METRIC_WAIT],
            };
            float value = (float)row[column];
            fwrite(&value, sizeof value, 1, out);
        }
    return true;
}
