/* One frame of `sfprof top`. */
#ifndef SFPROF_REPORT_TEXT_TOP_H
#define SFPROF_REPORT_TEXT_TOP_H

#include "model/profile.h"
#include "recording/survey.h"

/* A profile of the newest processes of a survey. */
struct glance {
    const struct survey *survey;
    struct profile profile;
    const struct surveyed_process **states; /* one for each of the profile's processes */
};

/* Shares out so many lines among its tables. */
void print_top(FILE *out, const char *folder, const struct glance *glance, uint32_t lines);

#endif
