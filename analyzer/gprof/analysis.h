/* The steps of `sfprof gprof`, in the order that they run. */
#ifndef SFPROF_GPROF_ANALYSIS_H
#define SFPROF_GPROF_ANALYSIS_H

#include "gmon/gmon.h"
#include "gprof/specs.h"
#include "report/text/table.h"

/* Site n is function n of the profile and row n of the table. A tick is one sample. */
struct analysis {
    const struct gprof_options *options;
    FILE *out;
    bool printed; /* whether a report has been, so that the next needs a form feed */
    struct profile *profile;
    struct binary *binary;
    struct gmon sum;
    struct sites sites;
    struct specs specs;
    struct table table;
};

/* Runs all the steps. Fills a zeroed profile, which the caller deinitialises, after a
 * failure too, and whose warnings are the caller's to print. */
bool gprof_run(const struct gprof_options *options, struct profile *profile, FILE *out,
               struct error *error);

/* Opens the executable, and sums the files that fit it. */
bool read_inputs(struct analysis *analysis, struct error *error);
struct gmon_layout layout_of(const struct analysis *analysis);
/* Refuses a file that is not the executable's, and sets `doubt` for one that may not be. */
bool check_fit(const struct analysis *analysis, const struct gmon_file *file, const char *path,
               struct error *doubt, struct error *error);
/* Negative for a file that is older than the executable, and positive for a newer one. */
int compare_age(const struct analysis *analysis, const char *path);

/* Charges samples and calls to sites: fills the profile, and starts the table. */
void tally(struct analysis *analysis);

/* Finds cycles, and shares each function's time among its callers by their counts. */
void propagate(struct analysis *analysis);

void print_counts(struct analysis *analysis);
bool print_annotated(struct analysis *analysis, struct error *error);

/* Separates a report from the one before it. */
static inline void start_report(struct analysis *analysis)
{
    if (analysis->printed)
        fputs("\f\n", analysis->out);
    analysis->printed = true;
}

#endif
