#ifndef SFPROF_SUBNORMAL_H
#define SFPROF_SUBNORMAL_H

#include "base/peek.h"

/* Whether the interrupted code is computing with subnormal numbers. It changes no flag. */
bool context_has_subnormals(struct peeker *peeker, const ucontext_t *context);

#endif
