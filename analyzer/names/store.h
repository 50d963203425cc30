/* The names of a recording's modules: from its folders where they are stored, and
 * otherwise from the binaries. Loading them only reads; save.h writes. */
#ifndef SFPROF_NAMES_STORE_H
#define SFPROF_NAMES_STORE_H

#include "names/names.h"
#include "recording/recording.h"

struct store_warning {
    uint32_t module; /* or NONE */
    const char *message;
    bool lasting; /* reading the binary again would not help */
};

typedef VEC(uint32_t) module_list;
typedef VEC(const char *) paths;

/* A folder that lacks some names of a module. */
struct unsaved {
    uint32_t module;
    const char *folder;
    paths replaces; /* its files for the module, all of whose names the store has */
};

/* Folders of packed processes, which all lack some names of these modules. */
struct unsaved_group {
    module_list modules;
    paths folders;
};

struct store {
    struct names *modules;   /* one for each of the recording's */
    module_list *neighbours; /* of each: the libraries loaded with it that may be the user's */
    uint32_t count;
    VEC(struct store_warning) warnings;
    module_list unknown; /* those with addresses that could not be named */
    VEC(struct unsaved) unsaved;
    VEC(struct unsaved_group) unsaved_groups;
};

/* Afterwards every address of the recording's images, but those of the runtime, has a site. */
void store_init(struct store *store, const struct recording *recording);
void store_deinit(struct store *store);

#endif
