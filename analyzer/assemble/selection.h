/* Which samples a report takes. */
#ifndef SFPROF_ASSEMBLE_SELECTION_H
#define SFPROF_ASSEMBLE_SELECTION_H

#include "recording/recording.h"

/* Zeroed, it takes all. */
struct selection {
    bool by_rank;
    int32_t rank;
    const char *program; /* base name, or NULL */
    const char *flow;    /* target, or NULL */
    uint32_t thread;     /* its id, or 0 */
    bool by_time;
    double from; /* seconds since the recording's start */
    double to;
    bool with_activities; /* the profile is to say what each thread did when */
    bool coarse;          /* in a large recording, only roughly when */
};

/* Whether it takes only some of a run's processes or threads. */
static inline bool divides_runs(const struct selection *selection)
{
    return selection->by_rank || selection->program || selection->thread;
}

/* A stretch of time, in seconds since the recording's start. */
struct span {
    double start;
    double length;
};

/* The part of a span that is selected. */
struct span selected_part(const struct selection *selection, struct span span);
/* That part's share of the span. An instant is in the window from its start up to its end. */
double selected_share(const struct selection *selection, struct span span);

/* Whether anything of a process, which lived for `life`, is selected. */
bool selects_image(const struct selection *selection, const struct image *image,
                   const struct tables *tables, const char *flow, struct span life);
/* Leaves a process only its selected samples, or the part of each that is. Those of unknown time
 * are taken as spread over its life. Calls cannot be divided, and go unless all are selected. */
void select_samples(const struct selection *selection, const struct image *image,
                    struct tables *tables, struct span life);
/* Nor can a series of operations, which is marked if only some of it is selected. */
void select_operations(const struct selection *selection, struct image *image,
                       const struct tables *tables, struct span life);

#endif
