/* The parts of the page's data that have files of their own. Each writes members of a JSON object,
 * after others. */
#ifndef SFPROF_REPORT_PAGE_PARTS_H
#define SFPROF_REPORT_PAGE_PARTS_H

#include "model/profile.h"

#include <stdio.h>

/* samples.c: "metrics", "threads", "grid_seconds" and "samples". */
void put_samples(const struct profile *profile, FILE *out);
/* sources.c: "sources". */
void put_sources(const struct profile *profile, FILE *out);

#endif
