/* Execution counts: a line for each function, in the form of a compiler's message. */
#include "gprof/analysis.h"

#include <inttypes.h>
#include <string.h>

static int by_place(const void *left, const void *right)
{
    const struct site *a = *(const struct site *const *)left;
    const struct site *b = *(const struct site *const *)right;
    int order = strcmp(a->file ? a->file : "", b->file ? b->file : "");
    if (order == 0)
        order = COMPARE(a->line, b->line);
    return order ? order : COMPARE(a->address, b->address);
}

void print_counts(struct analysis *analysis)
{
    struct sites *sites = &analysis->sites;
    const struct table_row *rows = analysis->table.rows.items;
    VEC(const struct site *) listed = {0};
    for (uint32_t i = 0; i < sites->unknown; i++) {
        bool unused = analysis->options->unused && analysis->profile->functions.items[i].counted;
        if ((rows[i].calls > 0 || unused) && specs_pass(&analysis->specs, FILTER_COUNTS, i, false))
            *VEC_PUSH(listed) = site_located(sites, i);
    }
    VEC_SORT(listed, by_place);

    start_report(analysis);
    VEC_EACH (entry, listed) {
        const struct site *site = *entry;
        fprintf(analysis->out, "%s:%u: (%s:0x%" PRIx64 ") %" PRIu64 " executions\n",
                site->file ? site->file : MARK_UNKNOWN, site->line, site->name, site->address,
                rows[VEC_INDEX(sites->all, site)].calls);
    }
    VEC_FREE(listed);
}
