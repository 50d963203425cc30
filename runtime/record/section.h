/* Reads a section that the loader does not map. */
#ifndef SFPROF_SECTION_H
#define SFPROF_SECTION_H

#include "record/loaded.h"

/* A copy in new memory. It is empty if the section is missing or compressed, or if the file at
 * `path` is no longer the one that was loaded. One caller at a time. */
struct span section_read(const char *path, const struct placement *placement, const char *name);

#endif
