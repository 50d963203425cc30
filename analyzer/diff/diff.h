/* What changed between two profiles, in seconds per run. */
#ifndef SFPROF_DIFF_DIFF_H
#define SFPROF_DIFF_DIFF_H

#include "diff/summary.h"
#include "report/text/text.h"

#include <stdio.h>

struct diff_side {
    const char *folder;
    const struct profile *profile; /* NULL where only the summary was kept */
    struct summary summary;
};

struct diff_flow {
    const char *target;
    struct change change; /* of its wall time */
};

struct diff_row {
    const struct function *function; /* the later profile's, if that has it */
    struct change change;            /* of its self time */
};

/* It points into its profiles and folder names, which must outlive it. */
struct diff {
    struct diff_side before;
    struct diff_side after;
    struct change cpu;
    struct change wall;
    struct change elapsed;
    VEC(struct diff_flow) flows; /* in the order of `rows` */
    VEC(struct diff_row) rows;   /* the significant first, and then by size of change */
    VEC(const char *) notes;     /* what the comparison cannot know */
    struct strings strings;
};

/* Compares the sides of a zeroed diff. The caller has given each a folder, and either a profile or
 * a summary, which the diff then owns. */
void diff_compare(struct diff *diff);
void diff_deinit(struct diff *diff);

/* "within noise", "2.1x faster"... */
struct figure verdict(const struct change *change);

void diff_print_text(const struct diff *diff, FILE *out);
/* A workflow's elapsed time and memory, and the first few Flows that changed. */
void diff_print_brief(const struct diff *diff, FILE *out);
void diff_print_json(const struct diff *diff, FILE *out);
void diff_print_html(const struct diff *diff, FILE *out);

#endif
