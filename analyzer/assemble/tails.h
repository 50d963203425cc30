/* Putting back the callers that left by a tail call. Such a function is on no stack, and its
 * callee's return address is that of the call to it. But that call names its target, and the
 * target's jumps name theirs. */
#ifndef SFPROF_ASSEMBLE_TAILS_H
#define SFPROF_ASSEMBLE_TAILS_H

#include "assemble/catalog.h"

enum { MAX_TAILS = 16 };

/* The routines between a call and the frame that was found under it. */
struct tails {
    uint32_t count;
    struct {
        struct code_site code_site; /* the jump that left it, if `exact`; otherwise its entry */
        bool exact;
    } left[MAX_TAILS];
    /* After those, the library function that was called, if it too is gone; or NULL. */
    const char *import;
};

void find_tails(const struct catalog *catalog, struct code_site call, struct code_site callee,
                struct tails *tails);

/* The entry of the routine that a site calls or jumps to, looked for in the site's module, in
 * `other`, and in the libraries loaded with it. Its `site` is NULL where that is not known. */
struct code_site code_site_target(const struct catalog *catalog, struct code_site code_site,
                                  uint32_t other);
/* Whether it goes through a pointer or an ifunc, and so may lead anywhere. */
bool code_site_is_indirect(const struct catalog *catalog, struct code_site code_site,
                           uint32_t other);
/* One of the jumps that leave a code site's routine. */
struct code_site code_site_exit(const struct catalog *catalog, struct code_site code_site,
                                uint32_t which);

#endif
