/* Reading a process file's values and holders as samples. */
#include "base/clock.h"
#include "recording/parser.h"

#include <math.h>
#include <string.h>

/* With a higher one, a bin would outlast a century. */
enum { MAX_LEVEL = 40 };
enum { MANY_SAMPLES = 200000, COARSE_BINS = 1024 };

static bool is_time(enum metric metric)
{
    return metric == METRIC_CPU || metric == METRIC_WAIT;
}

/* From the file's. */
static double in_own_unit(enum metric metric, double value)
{
    return metrics[metric].unit == UNIT_SECONDS ? value / 1e9 : value;
}

/* The last sample of a node and metric, as its index + 1. */
static uint32_t *last_sample(struct parser *parser, uint32_t node, enum metric metric)
{
    if (parser->sample_at == NULL)
        parser->sample_at = allocate(parser->tables->nodes.count, sizeof *parser->sample_at);
    return &parser->sample_at[node][metric];
}

/* Without times, the values of one node and metric make one sample. They are summed in the
 * file's unit. */
static void add_untimed(struct parser *parser, uint32_t node, enum metric metric, double value)
{
    struct tables *tables = parser->tables;
    uint32_t *at = last_sample(parser, node, metric);
    if (*at == 0) {
        *VEC_PUSH(tables->samples) = (struct sample){.node = node, .metric = metric, .end = -1};
        *at = tables->samples.count;
    }
    tables->samples.items[*at - 1].value += value;
}

static void add_timed(struct parser *parser, uint32_t node, enum metric metric, double value,
                      const struct sfp_value *stored)
{
    const struct image *image = parser->image;
    struct tables *tables = parser->tables;
    double width = 1e-9 * (double)(UINT64_C(1) << (SFP_BIN_BITS + stored->level)),
           start = stored->bin * width;
    /* The last bin ends with the process. */
    double end = fmin(start + width, fmax(seconds(image->header.wall_ns), start + width / 1024));
    struct sample sample = {node, metric, value, (float)start, (float)end, 0};
    uint32_t *at = last_sample(parser, node, metric);
    if (*at) {
        struct sample *last = &tables->samples.items[*at - 1];
        float from = last->start < sample.start ? last->start : sample.start;
        float to = last->end > sample.end ? last->end : sample.end;
        if (to - from < parser->merged_seconds) {
            *last = (struct sample){node, metric, last->value + value, from, to, 0};
            return;
        }
    }
    *VEC_PUSH(tables->samples) = sample;
    *at = tables->samples.count;
    parser->recording->timed_samples++;
}

/* The recording lasts at least as long as the part that has been read. */
static void choose_coarseness(struct parser *parser)
{
    struct recording *recording = parser->recording;
    const struct sfp_header *header = &parser->image->header;
    if (recording->latest_ns == 0 || header->start_ns < recording->earliest_ns)
        recording->earliest_ns = header->start_ns;
    if (header->start_ns + header->wall_ns > recording->latest_ns)
        recording->latest_ns = header->start_ns + header->wall_ns;
    if (recording->coarse && recording->timed_samples > MANY_SAMPLES)
        parser->merged_seconds =
            seconds(recording->latest_ns - recording->earliest_ns) / COARSE_BINS;
}

/* Without times, the nodes already hold all that the values of CPU time and waiting say. */
void prepare_values(struct parser *parser)
{
    choose_coarseness(parser);
    for (size_t i = 0; i < SFP_METRICS; i++)
        parser->metric_of[i] = ALL_METRICS;
    for (enum metric metric = 0; metric < ALL_METRICS; metric++)
        if (metrics[metric].stored >= 0 &&
            (parser->recording->with_times || !(is_time(metric) || metric == METRIC_FREED)))
            parser->metric_of[metrics[metric].stored] = metric;
}

bool parse_values(struct parser *parser, const struct piece *piece)
{
    bool with_times = parser->recording->with_times;
    struct sfp_value stored;
    for (uint64_t at = 0; at + sizeof stored <= piece->size; at += sizeof stored) {
        memcpy(&stored, parser->data + piece->start + at, sizeof stored);
        enum metric metric =
            stored.metric < SFP_METRICS ? parser->metric_of[stored.metric] : ALL_METRICS;
        if (metric == ALL_METRICS || stored.value == 0 || stored.level > MAX_LEVEL)
            continue;
        uint32_t node = node_index(parser, stored.node);
        if (node == NONE)
            continue;
        if (with_times)
            add_timed(parser, node, metric, in_own_unit(metric, (double)stored.value), &stored);
        else
            add_untimed(parser, node, metric, (double)stored.value);
    }
    return true;
}

bool parse_heap(struct parser *parser, const struct piece *piece)
{
    if (piece->size >= sizeof parser->heap)
        memcpy(&parser->heap, parser->data + piece->start, sizeof parser->heap);
    return true;
}

bool parse_holders(struct parser *parser, const struct piece *piece)
{
    float when = (float)seconds(parser->heap.peak_ns);
    struct sfp_holder stored;
    for (uint64_t at = 0; at + sizeof stored <= piece->size; at += sizeof stored) {
        memcpy(&stored, parser->data + piece->start + at, sizeof stored);
        struct sfp_holding held = stored.peaks == parser->heap.peaks ? stored.at_peak : stored.now;
        uint32_t node = node_index(parser, stored.node);
        if (node == NONE || held.bytes == 0)
            continue;
        *VEC_PUSH(parser->tables->samples) =
            (struct sample){node, METRIC_HELD, (double)held.bytes, when, when, 0};
        *VEC_PUSH(parser->tables->samples) =
            (struct sample){node, METRIC_TOUCHED, (double)held.touched_bytes, when, when, 0};
    }
    return true;
}

/* A node's own time is the one to trust: a reader may meet its values as they merge. */
static void spread_over_time(struct tables *tables, uint32_t wholes)
{
    struct sample *samples = tables->samples.items;
    AUTO_FREE double *timed = allocate(tables->nodes.count, sizeof *timed);
    AUTO_FREE struct sample *whole = allocate(tables->nodes.count, sizeof *whole);
    for (uint32_t i = 0; i < wholes; i++)
        whole[samples[i].node] = samples[i];
    for (uint32_t i = wholes; i < tables->samples.count; i++)
        timed[samples[i].node] += is_time(samples[i].metric) ? samples[i].value : 0;
    for (uint32_t i = wholes; i < tables->samples.count; i++) {
        struct sample *part = &samples[i];
        if (!is_time(part->metric))
            continue;
        double share = part->value / timed[part->node];
        part->metric = whole[part->node].metric;
        part->value = share * whole[part->node].value;
        part->count = share * whole[part->node].count;
    }
    for (uint32_t i = 0; i < wholes; i++)
        if (timed[samples[i].node] > 0)
            samples[i] = (struct sample){.node = samples[i].node};
}

void finish_values(struct parser *parser, uint32_t wholes)
{
    struct tables *tables = parser->tables;
    if (parser->recording->with_times) {
        spread_over_time(tables, wholes);
        return;
    }
    for (uint32_t i = wholes; i < tables->samples.count; i++) {
        struct sample *sample = &tables->samples.items[i];
        sample->value = in_own_unit(sample->metric, sample->value);
    }
}
