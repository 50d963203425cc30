/* What changed between two profiles, in seconds per run. */
#ifndef SFPROF_DIFF_DIFF_H
#define SFPROF_DIFF_DIFF_H

#include "diff/change.h"

#include <stdio.h>

struct diff_side {
    const char *folder;
    const struct profile *profile;
    uint32_t runs; /* a whole workflow is one */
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
    VEC(struct diff_row) rows; /* the significant first, and then by size of change */
    VEC(const char *) notes;   /* what the comparison cannot know */
    struct strings strings;
};

/* Compares the sides, whose folders and profiles the caller has set in a zeroed diff. */
void diff_compare(struct diff *diff);
void diff_deinit(struct diff *diff);

void diff_print_text(const struct diff *diff, FILE *out);
void diff_print_json(const struct diff *diff, FILE *out);

#endif
