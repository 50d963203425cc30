/* Finds executables and libraries in memory. It reads the loader's list without
 * the loader's lock, which the interrupted code may hold. */
#ifndef SFPROF_LOADED_H
#define SFPROF_LOADED_H

#include "base/peek.h"
#include "base/text.h"
#include "format.h"

/* Where a file lies. All are run-time addresses. */
struct placement {
    uintptr_t bias;
    uintptr_t header; /* the file's first byte */
    struct span code;
    uintptr_t unwind_table; /* .eh_frame_hdr, or 0 */
    struct span tables;     /* the segment that holds it */
    uintptr_t entry;        /* the loader's struct link_map; 0 for the program */
    bool is_loader;
    bool permanent;       /* known to have come with the program, so it cannot be unloaded */
    uint64_t fingerprint; /* of its name and its first page */
};

struct loaded {
    struct placement placement;
    struct sfp_module record;
    char path[PATH_BYTES];
};

/* Each of these has one caller at a time. The program is found first. */
bool loaded_find_program(struct loaded *loaded);
bool loaded_find(uintptr_t address, struct loaded *loaded);
/* Moves `entry`, which starts at 0, along the loader's list. Gives an address in that library's
 * code and the loader's name for it, or 0 at the end. */
uintptr_t loaded_next(uintptr_t *entry, struct loaded *loaded);
bool loaded_is_still_there(const struct placement *placement);

/* Any number may call this. */
uintptr_t loaded_program_entry(void);

#endif
