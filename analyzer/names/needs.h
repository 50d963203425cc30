/* Which addresses need names, by module and by the folder that should store them. */
#ifndef SFPROF_NAMES_NEEDS_H
#define SFPROF_NAMES_NEEDS_H

#include "names/folders.h"

typedef VEC(uint64_t) offsets;

/* The addresses of one module that the processes beside one names/ folder need. */
struct need {
    uint32_t module;
    uint32_t folder;
    offsets wanted;
    paths read;   /* the folder's files for the module */
    bool lacking; /* they do not hold all that is wanted */
};

/* Starts zeroed. */
struct needs {
    VEC(struct need) all;
    struct map index; /* the needs, and their addresses */
};

/* Every address in the recording's stacks and counts. */
void needs_add_recorded(struct needs *needs, struct names_folders *folders);
/* The functions of the user's libraries whose interned names are keys of `imports`. One that ends
 * in a tail call is on no stack, and its exits must be known to put it back there. */
void needs_add_imported(struct needs *needs, struct names_folders *folders,
                        const struct map *imports);
/* By module, and then by folder. Nothing may be added afterwards. */
void needs_sort(struct needs *needs);
/* Leaves them zeroed. */
void needs_deinit(struct needs *needs);

#endif
