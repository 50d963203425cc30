/* Filling names from a binary. */
#ifndef SFPROF_NAMES_RESOLVE_H
#define SFPROF_NAMES_RESOLVE_H

#include "names/names.h"

/* Adds the sites at some sorted addresses, and the routines that their calls may
 * reach by tail calls. `path` is where the binary ran from. */
void names_resolve(struct names *names, struct binary *binary, const char *path, bool program,
                   const uint64_t *addresses, size_t count);

/* Adds a site that is known only as module+offset, for want of its binary. */
void names_add_unknown(struct names *names, const char *name, uint64_t address);

#endif
