/* Adding the roofline files of recordings to their profile. */
#ifndef SFPROF_ROOFLINE_ROOFLINE_H
#define SFPROF_ROOFLINE_ROOFLINE_H

#include "assemble/selection.h"
#include "model/profile.h"

/* Call it once the profile is assembled. A damaged file only warns. */
void add_roofline(struct profile *profile, const struct recording *recording,
                  const struct selection *selection);

/* bound.c: sets a kernel's bound, limit and share of it. */
void judge_kernel(struct kernel *kernel, const struct ceilings *ceilings);

#endif
