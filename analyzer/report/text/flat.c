/* The flat profile. */
#include "report/report.h"
#include "report/text/table.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char measured_notes[] =
    "\n"
    " self seconds  CPU time in the function itself, summed over threads\n"
    " calls         exact, recursive calls included; blank where not all were counted\n"
    " total/call    mean CPU time of a call, with all that it called\n";

static const char shared_out_notes[] =
    "\n"
    " % time      the function's part of all the time that was sampled\n"
    " cumulative  the self seconds of this row and of those above it\n"
    " self        time in the function itself; rows are sorted by it\n"
    " calls       calls from other functions; blank if none was counted\n"
    " self/call   mean time of a call, in the function itself\n"
    " total/call  the same with all that it called: an estimate from call counts\n";

/* The unit of the per-call columns. */
struct prefix {
    char letter;
    double scale;
};

static const struct prefix prefixes[] = {
    {'T', 1e-12}, {'G', 1e-9}, {'M', 1e-6}, {'K', 1e-3}, {' ', 1},    {'m', 1e3},
    {'u', 1e6},   {'n', 1e9},  {'p', 1e12}, {'f', 1e15}, {'a', 1e18},
};
enum { PLAIN_PREFIX = 4 };

/* The prefix that puts the dearest call between 1 and 1000. */
static struct prefix choose_prefix(const struct table *table)
{
    if (table->traditional)
        return prefixes[PLAIN_PREFIX + 1];
    double dearest = 0;
    VEC_EACH (row, table->rows)
        if (row->flat_calls > 0)
            dearest = fmax(dearest, share_total(row->flat) / (double)row->flat_calls);
    dearest /= table->rate;

    /* With no time at all, gprof's heading is Ts/call. */
    size_t chosen = table->shared_out ? 0 : PLAIN_PREFIX;
    while (dearest > 0 && chosen + 1 < COUNT_OF(prefixes) && dearest * prefixes[chosen].scale < 1)
        chosen++;
    return prefixes[chosen];
}

static void print_heading(const struct table *table, struct prefix prefix, FILE *out)
{
    if (table->traditional) {
        fprintf(out, "\ngranularity: each sample hit covers %" PRIu64 " byte(s)", table->bin_bytes);
        if (table->flat_ticks > 0)
            fprintf(out, " for %.2f%% of %.2f %s\n\n", 100 / table->flat_ticks,
                    table->flat_ticks / table->rate, table->unit);
    } else {
        fprintf(out, "Flat profile:\n\nEach sample counts as %.*g %s.\n", table->shared_out ? 6 : 3,
                table->profile->sample_seconds, table->unit);
    }
    if (table->flat_ticks <= 0)
        fputs(" no time accumulated\n\n", out);
    fputs("  %   cumulative   self              self     total           \n", out);
    fprintf(out, " time %9.9s  %8.8s    calls  %c%c/call  %c%c/call  name    \n", table->unit,
            table->unit, prefix.letter, table->unit_letter, prefix.letter, table->unit_letter);
}

static int hottest_first(uint32_t left, uint32_t right, const void *context)
{
    const struct table_row *rows = context;
    int order = COMPARE(rows[right].flat.self, rows[left].flat.self);
    if (order == 0)
        order = COMPARE(rows[right].flat_calls, rows[left].flat_calls);
    return order ? order : strcmp(rows[left].key, rows[right].key);
}

void table_print_flat(const struct table *table, FILE *out)
{
    struct prefix prefix = choose_prefix(table);
    print_heading(table, prefix, out);

    uint32_t count = table->profile->functions.count;
    AUTO_FREE uint32_t *order = sorted_indices(count, hottest_first, table->rows.items);
    double cumulative = 0;
    for (uint32_t i = 0; i < count; i++) {
        const struct table_row *row = &table->rows.items[order[i]];
        double self = row->flat.self;
        if (!row->in_flat || (self <= 0 && row->flat_calls == 0 && !table->unused))
            continue;
        cumulative += self;
        fprintf(out, table->traditional ? "%5.1f %10.2f %8.2f" : "%6.2f %9.2f %8.2f",
                table->flat_ticks > 0 ? 100 * self / table->flat_ticks : 0,
                cumulative / table->rate, self / table->rate);
        double calls = (double)row->flat_calls;
        if (row->flat_calls > 0)
            fprintf(out, " %8" PRIu64 " %8.2f %8.2f", row->flat_calls,
                    prefix.scale * self / table->rate / calls,
                    prefix.scale * share_total(row->flat) / table->rate / calls);
        else
            fprintf(out, "%27s", "");
        fputs("  ", out);
        if (table->traditional)
            table_print_name(row, 0, out);
        else
            fprintf(out, "%s\n", row->label);
    }
    if (!table->brief)
        fputs(table->shared_out ? shared_out_notes : measured_notes, out);
}

bool report_flat(const struct profile *profile, FILE *out, struct error *error)
{
    (void)error;
    struct table table;
    table_init(&table, profile);
    table_print_flat(&table, out);
    table_deinit(&table);
    return true;
}
