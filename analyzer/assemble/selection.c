#include "assemble/selection.h"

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

bool selects_image(const struct selection *selection, const struct image *image, const char *flow,
                   struct span life)
{
    bool has_thread = selection->thread == 0;
    VEC_EACH (thread, image->threads)
        has_thread |= thread->tid == selection->thread;
    /* The wall time of a process that was killed may stop short of its last samples. */
    bool in_time = selected_share(selection, life) > 0;
    for (uint32_t i = 0; !in_time && i < image->samples.count; i++)
        in_time = selected_share(selection, span_of(&image->samples.items[i], life)) > 0;
    return has_thread && in_time &&
           (!selection->by_rank || image->header.rank == selection->rank) &&
           (!selection->program ||
            !strcmp(base_name(image->program), base_name(selection->program))) &&
           (!selection->flow || (flow && strcmp(flow, selection->flow) == 0));
}

void select_samples(const struct selection *selection, struct image *image, struct span life)
{
    if (!selection->by_time && selection->thread == 0)
        return;
    image->counts.count = 0;
    VEC_EACH (sample, image->samples) {
        uint32_t thread = sample->node == NONE ? 0 : image->nodes.items[sample->node].thread;
        bool own =
            selection->thread == 0 || (thread < image->threads.count &&
                                       image->threads.items[thread].tid == selection->thread);
        double share = own ? selected_share(selection, span_of(sample, life)) : 0;
        sample->value *= share;
        sample->count *= share;
    }
}
