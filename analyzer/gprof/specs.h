/* Which sites and arcs the command line's specs choose. */
#ifndef SFPROF_GPROF_SPECS_H
#define SFPROF_GPROF_SPECS_H

#include "gprof/sites.h"
#include "model/profile.h"

struct arc_spec {
    bool *callers; /* for each site */
    bool *callees;
    bool excludes;
};

struct specs {
    /* For each site, a bit for each filter. */
    uint8_t *included;
    uint8_t *excluded;
    unsigned narrowed; /* a bit for each filter that includes something */
    VEC(struct arc_spec) arcs;
};

/* A spec that matches nothing has no effect, and adds a warning to the profile. */
void specs_init(struct specs *specs, struct sites *sites, const struct gprof_options *options,
                struct profile *profile);
void specs_deinit(struct specs *specs);

/* Whether a site passes a filter. Including beats excluding. A site that no spec names
 * passes if the filter includes nothing, or if it has `inherited` a pass from its callers. */
bool specs_pass(const struct specs *specs, enum filter filter, uint32_t site, bool inherited);
bool specs_pass_arc(const struct specs *specs, uint32_t caller, uint32_t callee);

#endif
