/* How the processes of a recording are related, and which of them a report takes. */
#ifndef SFPROF_ASSEMBLE_LINEAGE_H
#define SFPROF_ASSEMBLE_LINEAGE_H

#include "assemble/escapes.h"
#include "assemble/selection.h"
#include "model/profile.h"

/* One for each image. */
struct ancestry {
    uint32_t parent; /* the image that forked or exec'd it */
    uint32_t record; /* the outermost that it ran under */
    uint32_t run;
    bool execed;   /* its parent is the same process */
    bool replaced; /* it ended by exec */
    bool has_children;
    bool children_recorded;    /* it noted the children that it waited for, and none escaped */
    double children_seconds;   /* the wall time of its recorded children, summed */
    double child_wait_seconds; /* blocked on children, in all its threads and all its life */
    double unsampled_seconds;  /* CPU time that the kernel charged and no sample has */
    uint32_t first_thread;     /* index of its main thread in the lineage's `parked` */
    /* The header's totals, less those of the process's earlier images. */
    uint64_t cpu_ns;
    uint64_t system_ns;
    uint64_t read_bytes;
    uint64_t written_bytes;
};

struct lineage {
    struct ancestry *ancestry;
    uint32_t runs;
    bool whole_runs;    /* no run lost processes or threads to the selection, other than by time */
    uint32_t largest;   /* the image that held most at its peak, or NONE */
    uint64_t origin_ns; /* when the recording's first run began */
    double *unrecorded; /* by record: the CPU time that the kernel charged beyond its processes */
    VEC(struct escape) escapes; /* their time is part of that */
    VEC(bool) parked; /* by thread: it was never sampled, and was blocked for most of its life */
};

/* Sorts the images by start, and removes those that are not selected and the runs of builds that a
 * newer one replaced, with a warning. */
void lineage_init(struct lineage *lineage, struct recording *recording,
                  const struct selection *selection, struct profile *profile);
/* An image's tables as they are selected, with a sample of the CPU time that no other has. */
void lineage_tables(const struct lineage *lineage, const struct recording *recording,
                    const struct selection *selection, uint32_t image, struct tables *tables);
/* In seconds since the recording's start. */
struct span lineage_span(const struct lineage *lineage, uint64_t start_ns, uint64_t wall_ns);
void lineage_deinit(struct lineage *lineage);

#endif
