/* Where a recording's names are stored, and reading a build's files from there. Files of one base
 * name are taken to be the same file, as the hard links in a workflow's folders are. */
#ifndef SFPROF_NAMES_FOLDERS_H
#define SFPROF_NAMES_FOLDERS_H

#include "names/store.h"

/* A names/ folder; or a pack of names; or a group of folders whose processes are packed. Those of a
 * group have the same packs of names and ran the same programs, so one new pack can serve them. */
struct names_folder {
    const char *path; /* NULL for a group */
    paths files;      /* interned */
    paths members;    /* the folders of a group */
};

struct names_folders {
    struct store *store;
    const struct recording *recording;
    VEC(struct names_folder) all;
    struct map index;       /* by path; and by device and inode, or for a pack by base name */
    uint32_t *beside;       /* by image */
    struct map taken;       /* the files that are in the store, by module and base name */
    const char *held_files; /* the base names of the files that `held` was read from */
    struct names held;
};

/* Starts with the places that the recording lists. */
void names_folders_init(struct names_folders *folders, struct store *store,
                        const struct recording *recording);
void names_folders_deinit(struct names_folders *folders);

/* A process's names belong beside its file, whatever else is read with it. Gives an index into
 * `all`, the same for all paths that lead to one folder. The folder need not exist. */
static inline uint32_t names_folders_beside(const struct names_folders *folders,
                                            const struct image *image)
{
    return folders->beside[VEC_INDEX(folders->recording->images, image)];
}

/* Adds a folder's names for a module to the store. Appends the paths of the files that held them to
 * `read`, unless that is NULL. */
void names_folders_take(struct names_folders *folders, uint32_t folder, uint32_t module,
                        paths *read);
/* The names that this folder alone holds for a module, until the next call. */
const struct names *names_folders_held(struct names_folders *folders, uint32_t folder,
                                       uint32_t module);

#endif
