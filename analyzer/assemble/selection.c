#include "assemble/selection.h"

#include "base/clock.h"

#include <math.h>
#include <string.h>

struct span selected_part(const struct selection *selection, struct span span)
{
    if (!selection->by_time)
        return span;
    double start = fmax(span.start, selection->from);
    return (struct span){start, fmax(fmin(span.start + span.length, selection->to) - start, 0)};
}

double selected_share(const struct selection *selection, struct span span)
{
    if (!selection->by_time)
        return 1;
    if (span.length <= 0)
        return span.start >= selection->from && span.start < selection->to;
    return selected_part(selection, span).length / span.length;
}

static struct span span_of(const struct sample *sample, struct span life)
{
    return sample->end < 0
               ? life
               : (struct span){life.start + sample->start, (double)sample->end - sample->start};
}

static bool runs_program(const struct image *image, const char *name)
{
    const char *script = script_of(image);
    return !strcmp(base_name(image->program), name) || (script && !strcmp(base_name(script), name));
}

bool selects_image(const struct selection *selection, const struct image *image,
                   const struct tables *tables, const char *flow, struct span life)
{
    bool has_thread = selection->thread == 0;
    VEC_EACH (thread, image->threads)
        has_thread |= thread->tid == selection->thread;
    /* The wall time of a process that was killed may stop short of its last samples. */
    bool in_time = selected_share(selection, life) > 0;
    for (uint32_t i = 0; !in_time && i < tables->samples.count; i++)
        in_time = selected_share(selection, span_of(&tables->samples.items[i], life)) > 0;
    return has_thread && in_time &&
           (!selection->by_rank || image->header.rank == selection->rank) &&
           (!selection->program || runs_program(image, base_name(selection->program))) &&
           (!selection->flow || (flow && strcmp(flow, selection->flow) == 0));
}

static bool selects_node(const struct selection *selection, const struct image *image,
                         const struct tables *tables, uint32_t node)
{
    uint32_t thread = node == NONE ? 0 : tables->nodes.items[node].thread;
    return selection->thread == 0 ||
           (thread < image->threads.count && image->threads.items[thread].tid == selection->thread);
}

/* Says whether any of a series may be selected, and marks it unless all of it is. */
static bool select_series(const struct selection *selection, const struct image *image,
                          const struct tables *tables, struct series *series, struct span life)
{
    double first = life.start + seconds(series->sum.first_ns);
    double last = life.start + seconds(series->sum.last_ns);
    series->divided = (selection->thread && series->node == NONE) ||
                      (selection->by_time && (first < selection->from || last > selection->to));
    return (series->node == NONE || selects_node(selection, image, tables, series->node)) &&
           (!selection->by_time || (last >= selection->from && first < selection->to));
}

void select_operations(const struct selection *selection, struct image *image,
                       const struct tables *tables, struct span life)
{
    struct operations *operations = &image->operations;
    uint32_t kept = 0;
    VEC_EACH (exchange, operations->exchanges)
        if (select_series(selection, image, tables, &exchange->series, life))
            operations->exchanges.items[kept++] = *exchange;
    operations->exchanges.count = kept;
    kept = 0;
    VEC_EACH (record, operations->device_records)
        if (select_series(selection, image, tables, &record->series, life) ||
            record->kind == SFP_DEVICE_NAME || record->kind == SFP_DEVICE_GAP)
            operations->device_records.items[kept++] = *record;
    operations->device_records.count = kept;
}

void select_samples(const struct selection *selection, const struct image *image,
                    struct tables *tables, struct span life)
{
    if (!selection->by_time && selection->thread == 0)
        return;
    tables->counts.count = 0;
    VEC_EACH (sample, tables->samples) {
        bool own = selects_node(selection, image, tables, sample->node);
        double share = own ? selected_share(selection, span_of(sample, life)) : 0;
        sample->value *= share;
        sample->count *= share;
    }
}
