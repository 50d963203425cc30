/* The parts of a profile, found by what they are and made on first mention. */
#ifndef SFPROF_ASSEMBLE_CATALOG_H
#define SFPROF_ASSEMBLE_CATALOG_H

#include "names/store.h"

/* A site with its surroundings. `site` is NULL for a mark, and in the runtime. */
struct code_site {
    uint32_t module;
    const struct names *names;
    const struct routine *routine;
    const struct site *site;
};

/* Starts zeroed but for the first three. */
struct catalog {
    struct profile *profile;
    const struct recording *recording;
    const struct store *store;
    struct map functions;
    struct map declarations;
    struct map lines;
    struct map frames;
    struct map arcs;
    struct map programs;
    struct map bodies; /* of OpenMP regions: indices into `openers` */
    VEC(uint64_t) openers;
    VEC(bool) uncountable; /* by function: some of its entries pass no hook */
};

void catalog_deinit(struct catalog *catalog);

struct code_site catalog_code_site(const struct catalog *catalog, struct address address);
const char *catalog_module_name(const struct catalog *catalog, uint32_t module);

/* The function of one of a code site's locations; 0 is the outermost. */
uint32_t catalog_function(struct catalog *catalog, struct code_site code_site, uint32_t depth);
/* The line of one of a code site's locations, or NONE. */
uint32_t catalog_line(struct catalog *catalog, struct code_site code_site, uint32_t depth);
/* A library's function that is known only by name. */
uint32_t catalog_import(struct catalog *catalog, uint32_t module, const char *name);
/* `name` is one of the MARK_ texts, or that of a program which was not recorded. */
uint32_t catalog_mark(struct catalog *catalog, const char *name);
/* The same, as a row of one program. */
uint32_t catalog_mark_in(struct catalog *catalog, const char *name, uint32_t program);

/* The frame of a call from `parent`. A function that calls itself, or a piece of itself, takes the
 * location of its caller. */
uint32_t catalog_frame(struct catalog *catalog, uint32_t program, uint32_t parent,
                       uint32_t function, uint32_t line);
uint32_t catalog_arc(struct catalog *catalog, uint32_t caller, uint32_t callee);
uint32_t catalog_program(struct catalog *catalog, const struct image *image);

/* Notes the first call that is seen to lead to an OpenMP body of the same module. */
void catalog_note_opener(struct catalog *catalog, struct code_site body, uint64_t call);
/* That call, for a code site in such a body; otherwise 0. */
uint64_t catalog_opener(const struct catalog *catalog, struct code_site code_site);

static inline uint32_t innermost(struct code_site code_site)
{
    return code_site.site->location_count - 1;
}

#endif
