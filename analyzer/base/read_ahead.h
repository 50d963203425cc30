/* Reads many files on a second thread, while the first uses those before them. */
#ifndef SFPROF_BASE_READ_AHEAD_H
#define SFPROF_BASE_READ_AHEAD_H

#include "base/file.h"

/* `bytes` is NULL for a file that is large or could not be read, which is left to the taker. */
typedef void file_taker(void *context, const char *path, const struct bytes *bytes);

/* Gives each file to `take`, in order, on the calling thread. */
void read_ahead(const char *const *paths, size_t count, file_taker *take, void *context);

#endif
