/* Reading a process file's values and holders as samples. */
#include "base/clock.h"
#include "recording/parser.h"

#include <math.h>
#include <string.h>

/* With a higher one, a bin would outlast a century. */
enum { MAX_LEVEL = 40 };

static bool is_time(enum metric metric)
{
    return metric == METRIC_CPU || metric == METRIC_WAIT;
}

/* Without times, the values of one node and metric make one sample. */
static void add_untimed(struct parser *parser, uint32_t node, enum metric metric, double value)
{
    struct image *image = parser->image;
    if (parser->sample_at == NULL)
        parser->sample_at = allocate(image->nodes.count, sizeof *parser->sample_at);
    uint32_t *at = &parser->sample_at[node][metric];
    if (*at == 0) {
        *VEC_PUSH(image->samples) = (struct sample){.node = node, .metric = metric, .end = -1};
        *at = image->samples.count;
    }
    image->samples.items[*at - 1].value += value;
}

static void add_timed(struct image *image, uint32_t node, enum metric metric, double value,
                      const struct sfp_value *stored)
{
    double width = ldexp(1e-9, SFP_BIN_BITS + stored->level), start = stored->bin * width;
    /* The last bin ends with the process. */
    double end = fmin(start + width, fmax(seconds(image->header.wall_ns), start + width / 1024));
    *VEC_PUSH(image->samples) = (struct sample){node, metric, value, (float)start, (float)end, 0};
}

/* Without times, the nodes already hold all that the values of CPU time and waiting say. */
void choose_metrics(struct parser *parser)
{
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
        double value =
            metrics[metric].unit == UNIT_SECONDS ? seconds(stored.value) : (double)stored.value;
        if (with_times)
            add_timed(parser->image, node, metric, value, &stored);
        else
            add_untimed(parser, node, metric, value);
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
        *VEC_PUSH(parser->image->samples) =
            (struct sample){node, METRIC_HELD, (double)held.bytes, when, when, 0};
        *VEC_PUSH(parser->image->samples) =
            (struct sample){node, METRIC_TOUCHED, (double)held.touched_bytes, when, when, 0};
    }
    return true;
}

/* A node's own time is the one to trust: a reader may meet its values as they merge. */
void spread_over_time(struct image *image, uint32_t wholes)
{
    struct sample *samples = image->samples.items;
    AUTO_FREE double *timed = allocate(image->nodes.count, sizeof *timed);
    AUTO_FREE struct sample *whole = allocate(image->nodes.count, sizeof *whole);
    for (uint32_t i = 0; i < wholes; i++)
        whole[samples[i].node] = samples[i];
    for (uint32_t i = wholes; i < image->samples.count; i++)
        timed[samples[i].node] += is_time(samples[i].metric) ? samples[i].value : 0;
    for (uint32_t i = wholes; i < image->samples.count; i++) {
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
