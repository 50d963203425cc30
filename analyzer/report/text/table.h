/* The flat profile, the call graph and its index, in gprof's layout.
 *
 * table_init sets a table up for a profile whose times were measured.
 * `sfprof gprof` then changes the fields that its options decide. */
#ifndef SFPROF_REPORT_TABLE_H
#define SFPROF_REPORT_TABLE_H

#include "report/order.h"
#include "report/text/text.h"

#include <stdio.h>

/* A time in ticks, and not in seconds, so that equal sums compare equal. */
struct share {
    double self;
    double children;
};

/* A function, or a cycle as a whole. */
struct table_row {
    const char *label;    /* as printed; NULL for a cycle */
    const char *key;      /* as sorted */
    const char *file;     /* shown in the index, or NULL */
    uint32_t cycle;       /* from 1, or 0 */
    uint32_t number;      /* in the graph, from 1 */
    uint64_t flat_calls;  /* 0 prints as a blank */
    uint64_t calls;       /* from others; 0 also where they were not counted */
    uint64_t inner_calls; /* from itself */
    struct share flat;
    struct share graph;
    bool in_flat;  /* if there is anything to show */
    bool waits;    /* reason enough for an entry in the graph */
    bool selected; /* otherwise it has no entry, and its number is in parentheses */
    bool interior; /* a line inside a function, which has no entry of its own */
};

struct table {
    const struct profile *profile;
    struct strings strings;
    VEC(struct table_row) rows; /* the profile's functions, and then the cycles by number */
    struct share *arcs;         /* one for each of the profile's */
    VEC(uint32_t) members;      /* the functions of all cycles, in the order that settles ties */
    uint32_t *order;            /* of the rows in the graph */

    double rate;        /* ticks a second */
    double flat_ticks;  /* 100% of the flat profile */
    double graph_ticks; /* 100% of the graph */
    const char *unit;   /* "seconds" */
    char unit_letter;
    uint64_t bin_bytes; /* of the histogram, where times are shared out */

    bool shared_out;  /* times come from a histogram and call counts, not from stacks */
    bool brief;       /* no explanations */
    bool unused;      /* also show functions with no calls and no time */
    bool traditional; /* BSD's layout */
    unsigned width;   /* of the index */
};

/* The profile must outlive the table. */
void table_init(struct table *table, const struct profile *profile);
void table_deinit(struct table *table);

/* Call it once the times are settled, for all but the flat profile in GNU's layout. */
void table_number_rows(struct table *table);

void table_print_flat(const struct table *table, FILE *out);
/* A line with only a form feed must follow, for gprof2dot. */
void table_print_graph(const struct table *table, FILE *out);
void table_print_index(const struct table *table, FILE *out);

/* For the printers. */

static inline double share_total(struct share share)
{
    return share.self + share.children;
}

/* Whether a row has anything to show in the graph. */
bool table_row_active(const struct table *table, const struct table_row *row);
/* Ends a line with a name as the graph gives it: "name <cycle 1> [3]". */
void table_print_name(const struct table_row *row, double wait_seconds, FILE *out);

#endif
