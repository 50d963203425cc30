/* Measuring this machine's ceilings, and their form in JSON. */
#ifndef SFPROF_ROOFLINE_CEILINGS_H
#define SFPROF_ROOFLINE_CEILINGS_H

#include "base/json.h"
#include "base/strings.h"
#include "model/roofline.h"

/* Uses no more threads than there are cores. It takes about a second. */
bool ceilings_measure(uint32_t threads, struct ceilings *ceilings, struct error *error);

json_t *ceilings_json(const struct ceilings *ceilings);
bool ceilings_from_json(json_t *object, struct strings *pool, struct ceilings *ceilings);

#endif
