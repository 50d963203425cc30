/* The figures of a profile that are compared whole, and by Flow. They are few enough to keep in a
 * file after the recording has been replaced. docs/formats.md specifies it. */
#ifndef SFPROF_DIFF_SUMMARY_H
#define SFPROF_DIFF_SUMMARY_H

#include "diff/change.h"
#include "report/report.h"

struct flow_summary {
    const char *target;
    struct measure wall;
    bool failed; /* or did not end */
};

/* Starts zeroed. */
struct summary {
    struct strings strings;
    uint32_t runs; /* a whole workflow is one */
    struct measure cpu;
    struct measure wall;
    struct measure elapsed;
    uint64_t peak_bytes;
    VEC(struct flow_summary) flows; /* one for each target */
};

void summary_of(const struct profile *profile, struct summary *summary);
bool summary_read(const char *path, struct summary *summary, struct error *error);
report_writer report_summary_file;
void summary_deinit(struct summary *summary);

/* A time that a profile has for each of its runs, as one for each of the summary's. */
struct measure measure_over(const struct summary *summary, struct spread over_runs,
                            double sample_seconds);

#endif
