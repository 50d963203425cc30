/* What to do about a profile. docs/findings.md gives each kind's evidence and thresholds. */
#ifndef SFPROF_FINDINGS_FINDINGS_H
#define SFPROF_FINDINGS_FINDINGS_H

#include "model/profile.h"

/* Fills profile->findings, the greatest gain first. */
void add_findings(struct profile *profile);

#endif
