#include "findings/findings.h"

void add_findings(struct profile *profile)
{
    VEC_FREE(profile->findings);
}
