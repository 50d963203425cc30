/* Finding the same source function in two profiles. */
#ifndef SFPROF_DIFF_MATCH_H
#define SFPROF_DIFF_MATCH_H

#include "model/profile.h"

/* One side is NULL for a function that only the other profile saw. */
struct match {
    const struct function *before;
    const struct function *after;
};

typedef VEC(struct match) matches;

/* Holds each function of both profiles once. The caller frees the vector. */
matches match_functions(const struct profile *before, const struct profile *after);

#endif
