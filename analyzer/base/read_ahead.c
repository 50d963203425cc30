#include "base/read_ahead.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BATCH_FILES = 128, BATCH_BYTES = 2 << 20 };

struct batch {
    const char *const *paths;
    size_t count; /* at first that of all paths that are left, and then of those that it took */
    struct bytes files[BATCH_FILES];
    uint8_t room[2 * BATCH_BYTES];
};

static struct bytes read_into(const char *path, uint8_t *room)
{
    /* O_NONBLOCK, so that a FIFO is not waited for. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return (struct bytes){0};
    struct stat status;
    bool whole = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
                 status.st_size < BATCH_BYTES &&
                 read(descriptor, room, (size_t)status.st_size) == status.st_size;
    close(descriptor);
    if (!whole)
        return (struct bytes){0};
    room[status.st_size] = '\0';
    return (struct bytes){room, (size_t)status.st_size};
}

static void *fill(void *held)
{
    struct batch *batch = held;
    size_t taken = 0;
    for (size_t used = 0; taken < batch->count && taken < BATCH_FILES && used < BATCH_BYTES;
         taken++) {
        batch->files[taken] = read_into(batch->paths[taken], batch->room + used);
        used += (batch->files[taken].size + 8) / 8 * 8;
    }
    batch->count = taken;
    return NULL;
}

void read_ahead(const char *const *paths, size_t count, file_taker *take, void *context)
{
    AUTO_FREE struct batch *batches = allocate(2, sizeof *batches);
    for (size_t turn = 0, next = 0; next < count || batches[turn].count > 0; turn = !turn) {
        struct batch *ready = &batches[turn], *coming = &batches[!turn];
        coming->paths = paths + next;
        coming->count = count - next;
        pthread_t reader;
        bool beside = ready->count > 0 && coming->count > 0 &&
                      pthread_create(&reader, NULL, fill, coming) == 0;
        for (size_t i = 0; i < ready->count; i++)
            take(context, ready->paths[i], ready->files[i].data ? &ready->files[i] : NULL);
        if (beside)
            pthread_join(reader, NULL);
        else
            fill(coming);
        next += coming->count;
    }
}
