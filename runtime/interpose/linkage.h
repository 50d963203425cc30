/* The dynamic symbols of a loaded file, read in place. Unlike dlsym and dlopen, this runs no
 * constructor, allocates nothing and leaves dlerror alone, so it is safe while files are loading.
 */
#ifndef SFPROF_LINKAGE_H
#define SFPROF_LINKAGE_H

#include "base/sys.h"

#include <link.h>

struct linkage {
    const struct dl_phdr_info *file;
    const char *soname; /* or "" */
    const char *strings;
    const Elf64_Sym *symbols;
    const uint32_t *gnu_hash; /* either of these two may be NULL */
    const uint32_t *sysv_hash;
    struct relocations {
        const Elf64_Rela *items;
        size_t count;
    } tables[2];
};

/* Returns false if the file has no dynamic symbols. `file` must outlast the result. */
bool linkage_read(struct linkage *linkage, const struct dl_phdr_info *file);

/* Whether an address lies in the file. */
bool linkage_holds(const struct linkage *linkage, uintptr_t address);

/* What the file defines under a name, or NULL. */
void *linkage_find(const struct linkage *linkage, const char *name);

/* Shows `choose` the name and the present value of each entry of the file's global offset table,
 * through which it calls other files. Unless that returns NULL, the entry is changed to the result.
 * Returns false if one could not be. */
bool linkage_redirect(const struct linkage *linkage,
                      void *(*choose)(const char *name, void *value, void *context), void *context);

#endif
