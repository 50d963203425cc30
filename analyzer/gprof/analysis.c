#include "gprof/analysis.h"

#include <inttypes.h>

static void label_row(struct analysis *analysis, uint32_t index)
{
    const struct gprof_options *options = analysis->options;
    struct table_row *row = &analysis->table.rows.items[index];
    const struct site *site = &analysis->sites.all.items[index];
    bool mangled = options->mangled || options->traditional;
    row->label = mangled ? site->name : site_demangled(&analysis->sites, index);
    if (!options->by_line && !options->inline_files && !site->local)
        return;
    if (site_located(&analysis->sites, index)->file == NULL)
        return;

    struct strings *pool = &analysis->table.strings;
    const char *file = options->full_paths ? site->file : base_name(site->file);
    if (options->by_line)
        row->label = intern_format(pool, "%s (%s:%u @ %" PRIx64 ")", row->label, file, site->line,
                                   site->address);
    else if (options->inline_files)
        row->label = intern_format(pool, "%s (%s:%u)", row->label, file, site->line);
    if (site->local && !options->by_line)
        row->file = file;
}

/* Demangling and debug information are slow, so rows that cannot be printed go without. */
static void label_rows(struct analysis *analysis)
{
    const struct profile *profile = analysis->profile;
    AUTO_FREE bool *has_arc = allocate(profile->functions.count, sizeof *has_arc);
    VEC_EACH (arc, profile->arcs) {
        has_arc[arc->callee] = true;
        if (arc->caller != NONE)
            has_arc[arc->caller] = true;
    }
    for (uint32_t i = 0; i < profile->functions.count; i++)
        if (has_arc[i] || analysis->table.rows.items[i].flat.self > 0 || analysis->options->unused)
            label_row(analysis, i);
}

static void print_tables(struct analysis *analysis, unsigned products)
{
    const struct table *table = &analysis->table;
    bool graph = products & PRODUCT_GRAPH;
    label_rows(analysis);
    if (graph || table->traditional)
        table_number_rows(&analysis->table);

    if (graph && table->traditional) {
        start_report(analysis);
        table_print_graph(table, analysis->out);
    }
    if (products & PRODUCT_FLAT) {
        start_report(analysis);
        table_print_flat(table, analysis->out);
    }
    if (graph && !table->traditional) {
        start_report(analysis);
        table_print_graph(table, analysis->out);
    }
    if (graph) {
        start_report(analysis);
        table_print_index(table, analysis->out);
    }
}

static bool write_sum(const struct analysis *analysis, struct error *error)
{
    struct output output;
    if (!output_open(&output, "gmon.sum", error))
        return false;
    gmon_write(&analysis->sum, layout_of(analysis), output.stream);
    return output_close(&output, true, error);
}

static bool choose_products(const struct analysis *analysis, unsigned *products,
                            struct error *error)
{
    const struct gprof_options *options = analysis->options;
    const struct gmon *sum = &analysis->sum;
    unsigned possible =
        (sum->clock.rate ? PRODUCT_FLAT : 0) | (sum->arcs.count ? PRODUCT_GRAPH : 0);
    *products = options->wanted;
    if (*products == 0)
        *products = (possible ? possible : PRODUCT_COUNTS) & ~options->mentioned;
    if (*products & PRODUCT_FLAT & ~possible)
        return fail(error, "%s: no histogram, so no flat profile; try -q", options->files.items[0]);
    if (*products & PRODUCT_GRAPH & ~possible)
        return fail(error, "%s: no call-graph data; compile with -pg, as well as linking with it",
                    options->files.items[0]);
    return true;
}

static bool print_reports(struct analysis *analysis, unsigned products, struct error *error)
{
    const struct gprof_options *options = analysis->options;
    if (analysis->sum.blocks.count > 0)
        profile_warn(analysis->profile, "%s: its basic-block counts are not shown",
                     options->files.items[0]);
    sites_init(&analysis->sites, analysis->binary, &analysis->profile->strings, options);
    specs_init(&analysis->specs, &analysis->sites, options, analysis->profile);
    tally(analysis);
    propagate(analysis);

    if (products & (PRODUCT_FLAT | PRODUCT_GRAPH))
        print_tables(analysis, products);
    if (products & PRODUCT_COUNTS)
        print_counts(analysis);
    return !(products & PRODUCT_SOURCE) || print_annotated(analysis, error);
}

bool gprof_run(const struct gprof_options *options, struct profile *profile, FILE *out,
               struct error *error)
{
    struct analysis analysis = {.options = options, .out = out, .profile = profile};
    unsigned products = 0;
    bool ok = read_inputs(&analysis, error) && choose_products(&analysis, &products, error);
    if (ok && products & PRODUCT_SUM)
        ok = write_sum(&analysis, error);
    if (ok && products & ~(PRODUCT_SUM | PRODUCT_INFO))
        ok = print_reports(&analysis, products, error);

    table_deinit(&analysis.table);
    specs_deinit(&analysis.specs);
    sites_deinit(&analysis.sites);
    gmon_deinit(&analysis.sum);
    binary_close(analysis.binary);
    return ok;
}
