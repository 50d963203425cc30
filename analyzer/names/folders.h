/* The names/ folders of a recording, and reading a build's files from them. Files of one base name
 * are taken to be the same file, as the hard links in a workflow's folders are. */
#ifndef SFPROF_NAMES_FOLDERS_H
#define SFPROF_NAMES_FOLDERS_H

#include "names/store.h"

struct names_folder {
    const char *path;
    paths files; /* their base names, interned */
};

/* Starts zeroed but for `store` and `recording`. */
struct names_folders {
    struct store *store;
    const struct recording *recording;
    VEC(struct names_folder) all;
    struct map index;       /* by path, and by device and inode */
    struct map taken;       /* the files that are in the store, by module and base name */
    const char *held_files; /* the base names of the files that `held` was read from */
    struct names held;
};

void names_folders_deinit(struct names_folders *folders);

/* These give an index into `all`, the same for all paths that lead to one folder. The folder need
 * not exist. `path` is interned. */
uint32_t names_folders_add(struct names_folders *folders, const char *path);
/* A process's names belong beside its file, whatever else is read with it. */
uint32_t names_folders_beside(struct names_folders *folders, const struct image *image);

/* Adds a folder's names for a module to the store. Appends the paths of the files that held them to
 * `read`, unless that is NULL. */
void names_folders_take(struct names_folders *folders, uint32_t folder, uint32_t module,
                        paths *read);
/* The names that this folder alone holds for a module, until the next call. */
const struct names *names_folders_held(struct names_folders *folders, uint32_t folder,
                                       uint32_t module);

#endif
