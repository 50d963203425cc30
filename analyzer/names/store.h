/* The names of a recording's modules: from its folders where they are stored, and
 * otherwise from the binaries. */
#ifndef SFPROF_NAMES_STORE_H
#define SFPROF_NAMES_STORE_H

#include "names/names.h"
#include "recording/recording.h"

struct store_warning {
    uint32_t module;
    const char *message;
    bool lasting; /* the binary would not mend it */
};

typedef VEC(uint32_t) module_list;

struct store {
    struct names *modules;   /* one for each of the recording's */
    module_list *neighbours; /* of each: the libraries loaded with it that may be the user's */
    uint32_t count;
    VEC(struct store_warning) warnings;
    struct error unsaved; /* why new names could not be stored, or empty */
};

/* Afterwards every address of the recording's images, but those of the runtime, has a site. New
 * names are saved beside the process files that need them. */
void store_init(struct store *store, const struct recording *recording);
/* Whether the recording's folders now hold all of their names. */
bool store_is_whole(const struct store *store);
void store_deinit(struct store *store);

#endif
