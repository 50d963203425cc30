/* The runs of builds that a newer one has replaced. `ancestry` and `outdated_by` have an item for
 * each image, and a run is known by its first. */
#ifndef SFPROF_ASSEMBLE_OUTDATED_H
#define SFPROF_ASSEMBLE_OUTDATED_H

#include "assemble/lineage.h"

/* Sets `outdated_by` to a path whose newest build the run did not use. */
void find_outdated(const struct recording *recording, const struct ancestry *ancestry,
                   const char **outdated_by);
void warn_outdated(const struct recording *recording, const struct ancestry *ancestry,
                   const char **outdated_by, struct profile *profile);

#endif
