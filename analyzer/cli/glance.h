/* A look at a growing recording, which writes nothing there and has a bounded cost. */
#ifndef SFPROF_CLI_GLANCE_H
#define SFPROF_CLI_GLANCE_H

#include "report/text/top.h"

/* Updates the survey, and makes a profile of its newest processes. The caller deinitialises the
 * glance, after a failure too, and before it updates the survey again. */
bool glance_take(struct glance *glance, struct survey *survey, const char *folder,
                 struct error *error);
void glance_deinit(struct glance *glance);

#endif
