/* From recordings to a profile. */
#ifndef SFPROF_ASSEMBLE_LOAD_H
#define SFPROF_ASSEMBLE_LOAD_H

#include "base/error.h"
#include "model/profile.h"

/* Which processes to take. Zeroed, it takes all. */
struct selection {
    bool by_rank;
    int32_t rank;
    const char *program; /* base name, or NULL */
    const char *flow;    /* target, or NULL */
};

/* Fills a zeroed profile with the sum of the recordings, all but its findings.
 * Names that a folder lacks are read from the binaries, and stored in it if it
 * is writable, whatever is selected. The caller deinitialises the profile, after a failure too. */
bool profile_load(const char *const *folders, size_t count, const struct selection *selection,
                  struct profile *profile, struct error *error);

#endif
