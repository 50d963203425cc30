/* Reads many files on other threads, while the first uses those before them. */
#ifndef SFPROF_BASE_READ_AHEAD_H
#define SFPROF_BASE_READ_AHEAD_H

#include <stddef.h>

/* Runs on any thread. Puts what it has read in `result`, and gives the bytes that this holds. */
typedef size_t file_reader(const char *path, void *result);
/* Runs on the calling thread, in the order of the paths. It frees what the result holds. */
typedef void file_taker(void *context, const char *path, void *result);

struct reading {
    file_reader *read;
    file_taker *take;
    void *context;
    size_t result_size;
};

void read_ahead(const char *const *paths, size_t count, const struct reading *reading);

#endif
