/* gzip, in memory. */
#ifndef SFPROF_BASE_GZIP_H
#define SFPROF_BASE_GZIP_H

#include "base/file.h"

/* `level` is zlib's, from 1 to 9. */
struct bytes gzip(const void *data, size_t size, int level);
/* Fails if the bytes are damaged, or unpack to more than `limit`. `path` is for the message. */
bool gunzip(const char *path, const struct bytes *zipped, size_t limit, struct bytes *bytes,
            struct error *error);

#endif
