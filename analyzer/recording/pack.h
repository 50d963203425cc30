/* A pack holds several of a recording's files as one, since clusters ration files. It never
 * changes. PACK/NAME is the path of its member NAME. docs/formats.md specifies it. */
#ifndef SFPROF_RECORDING_PACK_H
#define SFPROF_RECORDING_PACK_H

#include "base/file.h"

#define PACK_SUFFIX ".sfpack"        /* of process files and record files */
#define NAMES_PACK_SUFFIX ".sfnames" /* of names files */

struct member {
    const char *name;
    struct bytes bytes; /* within the pack's, and with no NUL after them */
};

struct pack {
    struct bytes bytes;
    VEC(struct member) members;
};

/* Any thread may call this. It leaves nothing to free if it fails. */
bool pack_read(const char *path, struct pack *pack, struct error *error);
void pack_deinit(struct pack *pack);

bool is_pack(const char *path);
bool is_in_pack(const char *path);
/* The folder that holds a file, or holds its pack. */
const char *folder_around(struct strings *pool, const char *path);

/* As file_read() and folder_list(), but these also take a member, and a pack. */
bool stored_read(const char *path, size_t limit, struct bytes *bytes, struct error *error);
bool stored_list(const char *path, struct strings *pool, entries *list, struct error *error);

/* `contents` starts zeroed. The caller frees it, and the bytes of the pack's file. */
void pack_add(chars *contents, const char *name, const struct bytes *bytes);
struct bytes pack_close(const chars *contents);

#endif
