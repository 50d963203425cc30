/* A profile as the JSON document that docs/formats.md specifies. */
#ifndef SFPROF_REPORT_JSON_H
#define SFPROF_REPORT_JSON_H

#include "model/profile.h"

#include <jansson.h>

/* The caller releases the result. */
json_t *profile_json(const struct profile *profile);

/* Adds `kernels` and `roofline`, if one was measured. */
void add_roofline_json(json_t *document, const struct roofline *roofline);
/* Adds `mpi_calls`, `rank_groups` and `devices`, and more fields to the document's `ranks`. */
void add_operations_json(json_t *document, const struct profile *profile);

/* For those parts. */

static inline json_t *reference(uint32_t index)
{
    return index == NONE ? json_null() : json_integer(index);
}

static inline json_t *count_if(bool known, uint64_t count)
{
    return known ? json_integer((json_int_t)count) : json_null();
}

json_t *spread_json(const struct spread *spread);

/* An array of the expression `convert`, for each `item` of a vector. */
#define LIST(vec, convert)                                                                         \
    ({                                                                                             \
        json_t *list = json_array();                                                               \
        VEC_EACH (item, vec)                                                                       \
            json_array_append_new(list, convert);                                                  \
        list;                                                                                      \
    })

#endif
