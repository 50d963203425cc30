/* Storing names in a recording, which then opens without its binaries. Reporting writes nothing
 * else there. */
#ifndef SFPROF_NAMES_SAVE_H
#define SFPROF_NAMES_SAVE_H

#include "names/store.h"

/* Writes new names beside the process files that need them. `whole` says that the recording holds
 * all the processes of its folders: then, if every name was found, its kept binaries are removed.
 */
bool save_names(const struct store *store, const struct recording *recording, bool whole,
                struct error *error);

#endif
