/* The tables of programs and libraries, and of the metrics that have no table of their own. */
#include "report/order.h"
#include "report/report.h"
#include "report/text/text.h"

enum { MODULES_SHOWN = 12, FUNCTIONS_SHOWN = 10 };

void print_modules(FILE *out, const struct profile *profile, uint32_t limit)
{
    fputs("      %   seconds  program or library\n", out);
    for (uint32_t i = 0; i < profile->modules.count && i < limit; i++) {
        const struct module_total *module = &profile->modules.items[i];
        if (i > 0 && module->self_seconds < LEAST_PRINTED_SECONDS)
            break;
        fprintf(out, " %6.2f %9.2f  ", percent(module->self_seconds, profile->sum[METRIC_CPU]),
                module->self_seconds);
        print_text(out, module->name, 0);
        putc('\n', out);
    }
}

bool report_modules(const struct profile *profile, FILE *out, struct error *error)
{
    (void)error;
    if (profile->modules.count > 1 &&
        profile->modules.items[1].self_seconds >= LEAST_PRINTED_SECONDS) {
        fputs("\nCPU time by program and library:\n\n", out);
        print_modules(out, profile, MODULES_SHOWN);
    }
    return true;
}

/* A function's greatest share of any metric in the table. */
static double weight(const struct profile *profile, uint32_t function)
{
    double greatest = 0;
    EACH_METRIC (metric) {
        double share =
            percent(profile->functions.items[function].self[metric], profile->sum[metric]);
        greatest = metrics[metric].title && share > greatest ? share : greatest;
    }
    return greatest;
}

static int heaviest_first(uint32_t left, uint32_t right, const void *profile)
{
    return COMPARE(weight(profile, right), weight(profile, left));
}

bool report_other_metrics(const struct profile *profile, FILE *out, struct error *error)
{
    (void)error;
    AUTO_FREE uint32_t *order = sorted_indices(profile->functions.count, heaviest_first, profile);
    if (profile->functions.count == 0 || weight(profile, order[0]) == 0)
        return true;
    putc('\n', out);
    EACH_METRIC (metric)
        if (metrics[metric].title)
            fprintf(out, "%12s ", metrics[metric].title);
    fputs(" function\n", out);
    for (uint32_t i = 0;
         i < profile->functions.count && i < FUNCTIONS_SHOWN && weight(profile, order[i]) >= 1;
         i++) {
        EACH_METRIC (metric)
            if (metrics[metric].title)
                fprintf(out, "%12s ",
                        metric_text(metric, profile->functions.items[order[i]].self[metric]).text);
        putc(' ', out);
        print_function(out, profile, order[i]);
        putc('\n', out);
    }
    return true;
}
