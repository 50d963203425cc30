#include "report/text/table.h"

#include <math.h>
#include <string.h>

#define NANOSECONDS 1e9

/* Ways to name a function, each used only where those before it leave two alike. */
enum detail { BY_NAME, BY_FILE, BY_MODULE, BY_EVERYTHING };

static const char *label_of(struct strings *pool, const struct function *function,
                            enum detail detail)
{
    const char *name = function->name;
    const char *module = function->module;
    if (*module == '\0')
        return intern(pool, name);
    if (detail == BY_EVERYTHING && function->file)
        return intern_format(pool, "%s (%s:%u, %s)", name, function->file, function->line, module);
    if (detail == BY_FILE && function->file && function->role == ROLE_USER)
        return intern_format(pool, "%s (%s)", name, base_name(function->file));
    /* Code with no symbol is already named module+offset. */
    bool shows_module = function->role == ROLE_LIBRARY && !starts_with(name, module);
    if (detail != BY_NAME || shows_module)
        return intern_format(pool, "%s (%s)", name, module);
    return intern(pool, name);
}

static void label_rows(struct table *table)
{
    const struct function *functions = table->profile->functions.items;
    VEC_EACH (row, table->rows)
        row->label = label_of(&table->strings, &functions[VEC_INDEX(table->rows, row)], BY_NAME);

    for (enum detail detail = BY_FILE; detail <= BY_EVERYTHING; detail++) {
        struct map uses = {0};
        VEC_EACH (row, table->rows) {
            uint32_t *count = map_slot(&uses, (uintptr_t)row->label, 0);
            *count = *count == NONE ? 1 : *count + 1;
        }
        VEC_EACH (row, table->rows)
            if (map_get(&uses, (uintptr_t)row->label, 0) > 1)
                row->label =
                    label_of(&table->strings, &functions[VEC_INDEX(table->rows, row)], detail);
        map_deinit(&uses);
    }
    VEC_EACH (row, table->rows) {
        AUTO_FREE char *label = format_text("%s", row->label);
        for (char *at = label; *at; at++)
            *at = visible(*at);
        row->label = intern(&table->strings, label);
    }
}

static struct share measured_share(double self_seconds, double total_seconds)
{
    double self = round(self_seconds * NANOSECONDS);
    return (struct share){self, fmax(round(total_seconds * NANOSECONDS) - self, 0)};
}

void table_init(struct table *table, const struct profile *profile)
{
    *table = (struct table){
        .profile = profile,
        .arcs = allocate(profile->arcs.count, sizeof *table->arcs),
        .rate = NANOSECONDS,
        .flat_ticks = profile->sum[METRIC_CPU] * NANOSECONDS,
        .graph_ticks = profile->sum[METRIC_CPU] * NANOSECONDS,
        .unit = "seconds",
        .unit_letter = 's',
        .width = 80,
    };
    VEC_EACH (function, profile->functions) {
        struct share share =
            measured_share(function->self[METRIC_CPU], function->total[METRIC_CPU]);
        uint64_t calls = function->counted ? function->calls : 0;
        *VEC_PUSH(table->rows) = (struct table_row){
            .key = function->name,
            .cycle = function->cycle,
            .flat_calls = calls,
            .calls = calls,
            .flat = share,
            .graph = share,
            .waits = function->total[METRIC_WAIT] > 0,
            .in_flat = true,
            .selected = true,
        };
    }
    VEC_EACH (arc, profile->arcs) {
        table->arcs[VEC_INDEX(profile->arcs, arc)] =
            measured_share(arc->self_seconds, arc->total[METRIC_CPU]);
        struct table_row *callee = &table->rows.items[arc->callee];
        if (arc->caller == arc->callee && arc->counted && arc->calls <= callee->calls) {
            callee->calls -= arc->calls;
            callee->inner_calls += arc->calls;
        }
    }
    label_rows(table);
}

void table_deinit(struct table *table)
{
    strings_deinit(&table->strings);
    VEC_FREE(table->rows);
    VEC_FREE(table->members);
    free(table->arcs);
    free(table->order);
}

static int costliest_first(uint32_t left, uint32_t right, const void *context)
{
    const struct table *table = context;
    const struct table_row *a = &table->rows.items[left];
    const struct table_row *b = &table->rows.items[right];
    int order = COMPARE(share_total(b->graph), share_total(a->graph));
    if (order != 0)
        return order;
    if (a->label == NULL || b->label == NULL)
        return COMPARE(a->label != NULL, b->label != NULL);
    if (table->shared_out) {
        order = COMPARE(a->key[0] == '_', b->key[0] == '_');
    } else {
        /* Of two with one total, the one with less time of its own is the caller. */
        const struct function *functions = table->profile->functions.items;
        order = COMPARE(a->graph.self, b->graph.self);
        if (order == 0)
            order =
                COMPARE(functions[right].total[METRIC_WAIT], functions[left].total[METRIC_WAIT]);
    }
    if (order == 0)
        order = COMPARE(b->calls, a->calls);
    return order ? order : strcmp(a->key, b->key);
}

void table_number_rows(struct table *table)
{
    table->order = sorted_indices(table->rows.count, costliest_first, table);
    for (uint32_t i = 0; i < table->rows.count; i++)
        table->rows.items[table->order[i]].number = i + 1;
}

void table_print_name(const struct table_row *row, double wait_seconds, FILE *out)
{
    if (row->label == NULL)
        fprintf(out, "<cycle %u as a whole>", row->cycle);
    else if (row->cycle != 0)
        fprintf(out, "%s <cycle %u>", row->label, row->cycle);
    else
        fputs(row->label, out);
    if (wait_seconds >= LEAST_PRINTED_SECONDS)
        fprintf(out, ", waiting %.2f s", wait_seconds);
    fprintf(out, row->selected ? " [%u]\n" : " (%u)\n", row->number);
}

bool table_row_active(const struct table *table, const struct table_row *row)
{
    /* A function that is inlined somewhere has counted calls, but no count to show. */
    bool entered =
        row->label && table->profile->functions.items[VEC_INDEX(table->rows, row)].calls > 0;
    return table->unused || entered || row->calls > 0 || row->inner_calls > 0 || row->waits ||
           share_total(row->graph) > 0;
}
