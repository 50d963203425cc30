/* A profile as the JSON document that docs/formats.md specifies. */
#ifndef SFPROF_REPORT_JSON_H
#define SFPROF_REPORT_JSON_H

#include "model/profile.h"

#include <jansson.h>

/* The caller releases the result. */
json_t *profile_json(const struct profile *profile);

#endif
