/* Finds the very build of a binary that was recorded. */
#ifndef SFPROF_NAMES_BUILDS_H
#define SFPROF_NAMES_BUILDS_H

#include "recording/recording.h"
#include "symbols/binary.h"

/* The kept copy comes first, as the binary may have been stripped since. But a separate debug file
 * is found only beside the binary. An error names the binary's own path. */
bool find_build(const struct recording *recording, const struct module *module,
                struct binary **binary, struct error *error);

/* Whether it is a library, and by its name not one of the system's. */
bool may_be_users_library(const struct module *module);

#endif
