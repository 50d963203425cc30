/* The call graph's index: names in three columns, with the cycles last. */
#include "report/text/table.h"

#include <string.h>

enum { COLUMNS = 3 };

static int by_name(uint32_t left, uint32_t right, const void *context)
{
    const struct table_row *rows = context;
    if (rows[left].label == NULL || rows[right].label == NULL)
        return COMPARE(rows[left].label == NULL, rows[right].label == NULL);
    return strcmp(rows[left].key, rows[right].key);
}

static bool is_listed(const struct table *table, const struct table_row *row)
{
    if (row->label == NULL)
        return true;
    /* gprof lists the rows of its flat profile, which need not include main. */
    if (table->shared_out && table->profile->functions.items[VEC_INDEX(table->rows, row)].counted)
        return table->unused || row->flat_calls > 0 || row->flat.self > 0;
    return table_row_active(table, row);
}

/* Prints a name that starts `slack` characters to the right, or at once if the
 * name before it ran past that. Gives the width that it counts as. */
static long print_cell(const struct table *table, const struct table_row *row, long slack,
                       FILE *out)
{
    char tag[16];
    long width = snprintf(tag, sizeof tag, row->selected ? "[%u]" : "(%u)", row->number);
    char cycle[32];
    snprintf(cycle, sizeof cycle, "<cycle %u>", row->cycle);
    const char *label = row->label ? row->label : cycle;
    if (table->traditional)
        return fprintf(out, "%6s %-19.19s", tag, row->label ? row->key : cycle);

    long padding = slack + 5 > width ? slack + 5 - width : 0;
    fprintf(out, "%*s %s %s", (int)padding, "", tag, label);
    width += padding + (long)strlen(label);
    return row->file ? width + fprintf(out, " (%s)", row->file) : width;
}

void table_print_index(const struct table *table, FILE *out)
{
    AUTO_FREE uint32_t *order = sorted_indices(table->rows.count, by_name, table->rows.items);
    uint32_t count = 0;
    for (uint32_t i = 0; i < table->rows.count; i++)
        if (is_listed(table, &table->rows.items[order[i]]))
            order[count++] = order[i];

    fputs("Index by function name\n\n", out);
    uint32_t lines = (count + COLUMNS - 1) / COLUMNS;
    for (uint32_t line = 0; line < lines; line++) {
        long slack = 0;
        for (uint32_t i = line; i < count; i += lines) {
            slack -= print_cell(table, &table->rows.items[order[i]], slack, out);
            slack += (table->width - 1) / COLUMNS;
        }
        fputc('\n', out);
    }
}
