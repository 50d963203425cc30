/* From addresses to sites. */
#include "gprof/analysis.h"

#include <math.h>

/* Histograms are laid out in units of two bytes. */
enum { UNIT = 2 };

static uint64_t overlap(const struct span *span, uint64_t low, uint64_t high)
{
    uint64_t start = span->start / UNIT > low ? span->start / UNIT : low;
    uint64_t end = span->end / UNIT < high ? span->end / UNIT : high;
    return end > start ? end - start : 0;
}

/* Shares the samples of the units [low, high) among the spans there, and loses none. */
static void share_bin(const struct sites *sites, uint64_t low, uint64_t high, double samples,
                      double *ticks)
{
    const struct span *spans = sites->spans.items;
    uint32_t first = sites_span_from(sites, low * UNIT);
    uint32_t end = first;
    uint64_t covered = 0;
    for (; end < sites->spans.count && spans[end].start / UNIT < high; end++)
        covered += overlap(&spans[end], low, high);
    if (covered == 0) {
        ticks[sites->unknown] += samples;
        return;
    }
    for (uint32_t i = first; i < end; i++)
        ticks[spans[i].site] += (double)overlap(&spans[i], low, high) * samples / (double)covered;
}

static void share_histogram(const struct sites *sites, const struct gmon_histogram *histogram,
                            double *ticks)
{
    struct gmon_range range = histogram->range;
    uint64_t units = (range.high - range.low) / UNIT;
    double width = (double)units / range.bins;
    for (uint32_t i = 0; i < range.bins; i++) {
        if (histogram->samples[i] == 0)
            continue;
        uint64_t low = range.low / UNIT + (uint64_t)(width * i);
        uint64_t high = range.low / UNIT + (uint64_t)(width * (i + 1.0));
        share_bin(sites, low, high > low ? high : low + 1, (double)histogram->samples[i], ticks);
    }
}

/* The calls that count, by the return address and the site called. */
static void index_whole_calls(const struct analysis *analysis, struct map *calls)
{
    VEC_EACH (raw, analysis->sum.arcs) {
        const struct span *callee = sites_span_at(&analysis->sites, raw->to);
        if (callee && callee->kind == SYMBOL_WHOLE)
            *map_slot(calls, raw->from, callee->entry) = 1;
    }
}

/* Whether entering a piece stands for a call of its function, whose first part is then
 * inlined in the caller. It does not if the function itself called the piece, or jumped
 * to it and so left its own return address. */
static bool stands_for_call(const struct map *whole_calls, const struct gmon_arc *raw,
                            const struct span *caller, const struct span *piece)
{
    return piece->kind == SYMBOL_PIECE && !(caller && caller->entry == piece->entry) &&
           map_get(whole_calls, raw->from, piece->entry) == NONE;
}

static void tally_arcs(struct analysis *analysis)
{
    const struct sites *sites = &analysis->sites;
    struct profile *profile = analysis->profile;
    struct map whole_calls = {0};
    struct map index = {0};
    VEC_EACH (raw, analysis->sum.arcs) {
        const struct span *from = sites_span_at(sites, raw->from);
        const struct span *to = sites_span_at(sites, raw->to);
        bool whole = to == NULL || to->kind == SYMBOL_WHOLE;
        if (!whole && whole_calls.count == 0)
            index_whole_calls(analysis, &whole_calls);
        if (!whole && !stands_for_call(&whole_calls, raw, from, to))
            continue;
        uint32_t caller = from ? from->site : NONE;
        uint32_t callee = to ? to->entry : sites->unknown;
        if (!specs_pass_arc(&analysis->specs, caller, callee))
            continue;

        uint32_t *slot = map_slot(&index, caller, callee);
        if (*slot == NONE) {
            *slot = profile->arcs.count;
            *VEC_PUSH(profile->arcs) =
                (struct arc){.caller = caller, .callee = callee, .counted = true};
        }
        profile->arcs.items[*slot].calls += raw->count;
        profile->arcs.items[*slot].counted &= whole;
        profile->functions.items[callee].calls += raw->count;
        profile->functions.items[callee].counted &= whole;
    }
    map_deinit(&whole_calls);
    map_deinit(&index);
}

static void start_table(struct analysis *analysis, const double *ticks)
{
    const struct gprof_options *options = analysis->options;
    const struct gmon *sum = &analysis->sum;
    struct table *table = &analysis->table;
    table_init(table, analysis->profile);
    table->shared_out = true;
    table->brief = options->brief;
    table->unused = options->unused;
    table->traditional = options->traditional;
    table->width = options->width ? (unsigned)options->width : 1;
    table->rate = sum->clock.rate ? sum->clock.rate : 1;
    analysis->profile->sample_seconds = 1 / table->rate;
    if (sum->histograms.count > 0) {
        table->unit = sum->clock.unit;
        table->unit_letter = sum->clock.letter;
        table->bin_bytes =
            (uint64_t)fmin(round(gmon_bin_width(sum->histograms.items[0].range)), 1e18);
    }

    VEC_EACH (row, table->rows) {
        uint32_t site = VEC_INDEX(table->rows, row);
        row->flat_calls = row->calls;
        row->interior = analysis->sites.all.items[site].interior;
        row->in_flat = specs_pass(&analysis->specs, FILTER_FLAT, site, false);
        row->flat.self = row->in_flat ? ticks[site] : 0;
        table->flat_ticks += row->flat.self;
    }
}

void tally(struct analysis *analysis)
{
    const struct sites *sites = &analysis->sites;
    VEC_EACH (site, sites->all)
        *VEC_PUSH(analysis->profile->functions) = (struct function){
            .name = site->name,
            .module = base_name(analysis->options->executable),
            .counted = true,
        };
    tally_arcs(analysis);

    AUTO_FREE double *ticks = allocate(sites->all.count, sizeof *ticks);
    VEC_EACH (histogram, analysis->sum.histograms)
        share_histogram(sites, histogram, ticks);
    /* The last site, for unknown code, has no row unless it needs one, even with -z. */
    bool called = false;
    VEC_EACH (arc, analysis->profile->arcs)
        called |= arc->callee == sites->unknown;
    if (!called && ticks[sites->unknown] == 0)
        analysis->profile->functions.count--;
    start_table(analysis, ticks);
}
