/* The call graph.
 *
 * gprof2dot reads this text. It wants an integer count on each caller's and
 * callee's line, takes names from the entries' own lines alone, and skips any
 * line that ends in a number in parentheses. So an arc that was not counted
 * gives its lower bound, as "1 or more", and an entry's waiting is on a line of
 * its own that ends in "(n)". */
#include "report/report.h"
#include "report/text/table.h"

#include <inttypes.h>

static const char measured_notes[] =
    "\n"
    " Each entry has a function on its [n] line, callers above and callees below.\n"
    " self, children  measured CPU seconds in the callee, and in all that it called\n"
    " called          3/10: 3 of the callee's 10 calls; 3+7: 7 more from itself;\n"
    "                 blank or \"or more\": not all were counted\n"
    " waiting         seconds blocked, which the other columns leave out\n";

static const char shared_out_notes[] =
    "\n"
    " Each entry has a function on its [n] line, callers above and callees below.\n"
    " % time    the function's part of all time, with all that it called\n"
    " self      time in the function; on an arc, the callee's time that is charged to it\n"
    " children  likewise for all that the function called\n"
    " called    3/10: 3 of the callee's 10 calls; 3+7: 7 more from itself\n"
    "\n"
    " A callee's time is shared among its callers by their counts, which is wrong where\n"
    " calls differ in cost; `sfprof record` measures it. Functions that call each other\n"
    " form a cycle, which has an entry of its own; arcs inside it carry no time.\n";

/* In place of an entry's number and percentage. */
#define NO_NUMBER "            "

/* Items sorted by owner: those of owner n are items[starts[n]] up to items[starts[n + 1]]. */
struct groups {
    uint32_t *items;
    uint32_t *starts;
};

struct graph {
    const struct table *table;
    const struct table_row *rows;
    const struct arc *arcs;
    FILE *out;
    int children_width;
    struct groups callers; /* arcs, by callee */
    struct groups callees; /* arcs, by caller */
    struct groups members; /* indices into table->members, by cycle */
};

enum reach { REACH_SELF, REACH_CYCLE, REACH_OUT };

static enum reach reach_of(const struct graph *graph, const struct arc *arc)
{
    if (arc->caller == arc->callee)
        return REACH_SELF;
    uint32_t cycle = graph->rows[arc->callee].cycle;
    bool inside = cycle != 0 && arc->caller != NONE && graph->rows[arc->caller].cycle == cycle;
    return inside ? REACH_CYCLE : REACH_OUT;
}

static int lightest_first(uint32_t left, uint32_t right, const void *context)
{
    const struct graph *graph = context;
    const struct arc *a = &graph->arcs[left];
    const struct arc *b = &graph->arcs[right];
    const struct share *shares = graph->table->arcs;
    int order = COMPARE(reach_of(graph, a), reach_of(graph, b));
    if (order == 0)
        order = COMPARE(share_total(shares[left]), share_total(shares[right]));
    if (order == 0)
        order = COMPARE(a->total[METRIC_WAIT], b->total[METRIC_WAIT]);
    return order ? order : COMPARE(a->calls, b->calls);
}

static int heaviest_first(uint32_t left, uint32_t right, const void *context)
{
    return -lightest_first(left, right, context);
}

static int member_order(uint32_t left, uint32_t right, const void *context)
{
    const struct graph *graph = context;
    const struct table_row *a = &graph->rows[graph->table->members.items[left]];
    const struct table_row *b = &graph->rows[graph->table->members.items[right]];
    int order = COMPARE(share_total(b->graph), share_total(a->graph));
    return order ? order : COMPARE(b->calls + b->inner_calls, a->calls + a->inner_calls);
}

static uint32_t callee_of(const struct graph *graph, uint32_t arc)
{
    return graph->arcs[arc].callee;
}

static uint32_t caller_of(const struct graph *graph, uint32_t arc)
{
    return graph->arcs[arc].caller;
}

static uint32_t cycle_of(const struct graph *graph, uint32_t member)
{
    return graph->rows[graph->table->members.items[member]].cycle;
}

/* Groups the indices below `count` by an owner, which is less than the number of rows or NONE. */
static struct groups group(const struct graph *graph, uint32_t count,
                           uint32_t (*owner_of)(const struct graph *, uint32_t), index_order *order)
{
    uint32_t owners = graph->table->rows.count;
    uint32_t *items = allocate(count, sizeof *items);
    uint32_t *starts = allocate((size_t)owners + 1, sizeof *starts);
    for (uint32_t i = 0; i < count; i++)
        if (owner_of(graph, i) != NONE)
            starts[owner_of(graph, i)]++;
    for (uint32_t owner = 0; owner < owners; owner++)
        starts[owner + 1] += starts[owner];
    for (uint32_t i = 0; i < count; i++)
        if (owner_of(graph, i) != NONE)
            items[--starts[owner_of(graph, i)]] = i;
    for (uint32_t owner = 0; owner < owners; owner++)
        sort_indices(items + starts[owner], starts[owner + 1] - starts[owner], order, graph);
    return (struct groups){items, starts};
}

static void print_times(const struct graph *graph, struct share share)
{
    fprintf(graph->out, " %7.2f %*.2f", share.self / graph->table->rate, graph->children_width,
            share.children / graph->table->rate);
}

/* Fills the "called" column with "n", or with "n+m" or "n/m". */
static void print_calls(const struct graph *graph, uint64_t calls, char sign, uint64_t more)
{
    if (more > 0)
        fprintf(graph->out, " %7" PRIu64 "%c%-7" PRIu64, calls, sign, more);
    else
        fprintf(graph->out, " %7" PRIu64 "        ", calls);
}

/* `other` is the end of the arc that the entry is not about. */
static void print_arc(const struct graph *graph, uint32_t index, uint32_t other)
{
    const struct arc *arc = &graph->arcs[index];
    uint64_t all_calls = 0;
    fputs(NO_NUMBER, graph->out);
    if (reach_of(graph, arc) == REACH_OUT) {
        print_times(graph, graph->table->arcs[index]);
        uint32_t cycle = graph->rows[arc->callee].cycle;
        uint32_t whole = cycle ? graph->table->profile->functions.count + cycle - 1 : arc->callee;
        all_calls = graph->rows[whole].calls;
    } else {
        fprintf(graph->out, "%*s", graph->children_width + 9, "");
    }
    if (arc->counted)
        print_calls(graph, arc->calls, '/', all_calls);
    else
        fprintf(graph->out, " %7" PRIu64 " or more", arc->calls ? arc->calls : 1);
    fputs("     ", graph->out);
    table_print_name(&graph->rows[other], arc->total[METRIC_WAIT], graph->out);
}

static void print_own_line(const struct graph *graph, uint32_t index)
{
    const struct table_row *row = &graph->rows[index];
    double whole = graph->table->graph_ticks;
    char number[16];
    snprintf(number, sizeof number, "[%u]", row->number);
    fprintf(graph->out, "%-6s %5.1f", number,
            whole > 0 ? 100 * share_total(row->graph) / whole : 0);
    print_times(graph, row->graph);
    if (row->calls > 0 || row->inner_calls > 0)
        print_calls(graph, row->calls, '+', row->inner_calls);
    else
        fprintf(graph->out, "%16s", "");
    fputc(' ', graph->out);
    table_print_name(row, 0, graph->out);
}

static void print_entry(const struct graph *graph, uint32_t index)
{
    int indent = graph->children_width + 42;
    const struct groups *callers = &graph->callers;
    bool spontaneous = callers->starts[index] == callers->starts[index + 1];
    for (uint32_t i = callers->starts[index]; i < callers->starts[index + 1]; i++)
        spontaneous |= graph->arcs[callers->items[i]].caller == NONE;
    if (spontaneous)
        fprintf(graph->out, "%*s<spontaneous>\n", indent, "");
    for (uint32_t i = callers->starts[index]; i < callers->starts[index + 1]; i++)
        if (graph->arcs[callers->items[i]].caller != NONE)
            print_arc(graph, callers->items[i], graph->arcs[callers->items[i]].caller);

    print_own_line(graph, index);
    const struct function *function = &graph->table->profile->functions.items[index];
    if (function->total[METRIC_WAIT] >= LEAST_PRINTED_SECONDS)
        fprintf(graph->out, "%*swaiting %.2f s in all (%u)\n", indent - 2, "",
                function->total[METRIC_WAIT], graph->rows[index].number);

    const struct groups *callees = &graph->callees;
    for (uint32_t i = callees->starts[index]; i < callees->starts[index + 1]; i++)
        print_arc(graph, callees->items[i], graph->arcs[callees->items[i]].callee);
}

static void print_cycle(const struct graph *graph, uint32_t index)
{
    print_own_line(graph, index);
    uint32_t cycle = graph->rows[index].cycle;
    for (uint32_t i = graph->members.starts[cycle]; i < graph->members.starts[cycle + 1]; i++) {
        uint32_t member = graph->table->members.items[graph->members.items[i]];
        const struct table_row *row = &graph->rows[member];
        fputs(NO_NUMBER, graph->out);
        print_times(graph, row->graph);
        print_calls(graph, row->calls, '+', row->inner_calls);
        fputs("     ", graph->out);
        table_print_name(row, 0, graph->out);
    }
}

static void print_heading(const struct table *table, FILE *out)
{
    if (!table->traditional)
        fputs(table->brief ? "\t\t\tCall graph\n\n"
                           : "\t\t     Call graph (explanation follows)\n\n",
              out);
    double ticks = table->graph_ticks;
    if (table->shared_out) {
        fprintf(out, "\ngranularity: each sample hit covers %" PRIu64 " byte(s)", table->bin_bytes);
        if (ticks > 0)
            fprintf(out, " for %.2f%% of %.2f seconds\n\n", 100 / ticks, ticks / table->rate);
        else
            fputs(" no time propagated\n\n", out);
    }
    if (table->traditional)
        fputs("                                  called/total       parents \n"
              "index  %time    self descendants  called+self    name    \tindex\n"
              "                                  called/total       children\n\n",
              out);
    else
        fputs("index % time    self  children    called     name\n", out);
}

static void print_entries(const struct graph *graph)
{
    const struct table *table = graph->table;
    const char *gap = table->traditional ? "\n" : "";
    for (uint32_t i = 0; i < table->rows.count; i++) {
        const struct table_row *row = &graph->rows[table->order[i]];
        if (!row->selected || row->interior || !table_row_active(table, row))
            continue;
        (row->label ? print_entry : print_cycle)(graph, table->order[i]);
        fprintf(graph->out, "%s-----------------------------------------------\n%s", gap, gap);
    }
}

void table_print_graph(const struct table *table, FILE *out)
{
    struct graph graph = {
        .table = table,
        .rows = table->rows.items,
        .arcs = table->profile->arcs.items,
        .out = out,
        .children_width = table->traditional ? 11 : 7,
    };
    /* The heaviest arcs lie nearest to an entry's own line. */
    graph.callers = group(&graph, table->profile->arcs.count, callee_of, lightest_first);
    graph.callees = group(&graph, table->profile->arcs.count, caller_of, heaviest_first);
    graph.members = group(&graph, table->members.count, cycle_of, member_order);

    print_heading(table, out);
    print_entries(&graph);
    if (!table->brief)
        fputs(table->shared_out ? shared_out_notes : measured_notes, out);

    struct groups all[] = {graph.callers, graph.callees, graph.members};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        free(all[i].items);
        free(all[i].starts);
    }
}

bool report_graph(const struct profile *profile, FILE *out, struct error *error)
{
    (void)error;
    struct table table;
    table_init(&table, profile);
    table_number_rows(&table);
    table_print_graph(&table, out);
    fputs("\f\n", out);
    table_print_index(&table, out);
    table_deinit(&table);
    return true;
}
