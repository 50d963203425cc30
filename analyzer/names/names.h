/* All that a report needs to know of one build of a binary, for the addresses
 * that a recording holds. It is stored with the recording, which then opens
 * without the binary. Names start zeroed but for `pool`. */
#ifndef SFPROF_NAMES_NAMES_H
#define SFPROF_NAMES_NAMES_H

#include "model/profile.h"
#include "symbols/disassembly.h"

/* An instruction. */
struct site {
    uint64_t address;
    uint32_t routine;
    uint32_t first_location; /* outermost first */
    uint32_t location_count; /* at least 1 */
    struct target target;    /* of a call, or of a jump to another routine */
    struct code code;
};

/* A function's code, as linked. Its first instruction is among the sites. */
struct routine {
    uint64_t start;
    const char *name; /* less the suffixes of a clone or piece; NULL with no symbol */
    enum symbol_kind kind;
    bool local;
    bool namesake; /* it is static, shares its name, and has no DWARF to tell it apart */
    bool indirect; /* it picks the function that calls to its name go to: an ifunc's resolver */
    bool hooked;   /* it calls the hook, so its entries are counted */
    bool inlined;  /* its source function is also inlined somewhere */
    const char *producer;
    VEC(uint64_t) exits; /* the sites of its jumps to other routines */
};

struct names {
    struct strings *pool;
    bool library;    /* one of the system's, not the user's */
    bool compressed; /* its DWARF is, in a way that libelf could not undo */
    VEC(struct site) sites;
    VEC(struct routine) routines;
    VEC(struct location) locations;
    VEC(struct source) sources;
    struct map index;
};

void names_deinit(struct names *names);

/* These give NULL for what is not there. Adding anything moves what they gave. */
const struct site *names_site(const struct names *names, uint64_t address);
const struct routine *names_routine(const struct names *names, uint64_t start);
const struct routine *names_exported(const struct names *names, const char *name);
bool names_has_source(const struct names *names, const char *path);

/* Each adds what is not there yet. A routine's `exits` pass to the names, and its index is given.
 */
uint32_t names_add_routine(struct names *names, struct routine routine);
void names_add_site(struct names *names, struct site site, const struct location *locations);
void names_add_source(struct names *names, struct source source);

/* A source file as it is now. It is verified if it can be read. */
struct source source_as_it_is(const char *path);

#endif
