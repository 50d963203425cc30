/* From a recording and its names to a profile. It reads and writes no file. */
#ifndef SFPROF_ASSEMBLE_ASSEMBLE_H
#define SFPROF_ASSEMBLE_ASSEMBLE_H

#include "assemble/selection.h"
#include "names/store.h"

/* Fills a profile, whose pool is the recording's, with all but its findings. The recording is left
 * with only what was selected. */
void profile_assemble(struct profile *profile, struct recording *recording,
                      const struct store *store, const struct selection *selection);

#endif
