/* The steps from folders to a profile: read, name, store the names, select and sum. */
#ifndef SFPROF_CLI_OPEN_H
#define SFPROF_CLI_OPEN_H

#include "assemble/assemble.h"

/* Fills a zeroed profile with the sum of the recordings, all but its findings. Names that a folder
 * lacks are read from the binaries, and stored in it if it is writable, whatever is selected. The
 * caller deinitialises the profile, after a failure too. */
bool profile_open(const char *const *folders, size_t count, const struct selection *selection,
                  struct profile *profile, struct error *error);

#endif
