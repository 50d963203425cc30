/* A profile as the JSON document that docs/formats.md specifies. */
#ifndef SFPROF_REPORT_JSON_H
#define SFPROF_REPORT_JSON_H

#include "model/profile.h"

#include <jansson.h>

/* The caller releases the result. */
json_t *profile_json(const struct profile *profile);

/* Adds `kernels` and `roofline`, if one was measured. */
void add_roofline_json(json_t *document, const struct roofline *roofline);

#endif
