#include "base/read_ahead.h"

#include "base/memory.h"

#include <pthread.h>
#include <stdbool.h>

/* Several readers at once hide the delays of a cold or distant disk. */
enum { BATCHES = 4, BATCH_FILES = 64, BATCH_BYTES = 4 << 20 };

struct batch {
    const struct reading *reading;
    const char *const *paths;
    size_t count;
    size_t read; /* of those; the rest would have taken too much memory */
    char *results;
    pthread_t thread;
    bool has_thread;
};

static void *fill(void *held)
{
    struct batch *batch = held;
    const struct reading *reading = batch->reading;
    for (size_t bytes = 0; batch->read < batch->count && bytes < BATCH_BYTES; batch->read++)
        bytes += reading->read(batch->paths[batch->read],
                               batch->results + batch->read * reading->result_size);
    return NULL;
}

static void empty(struct batch *batch)
{
    const struct reading *reading = batch->reading;
    if (batch->has_thread)
        pthread_join(batch->thread, NULL);
    for (size_t i = 0; i < batch->count; i++) {
        void *result = batch->results + i * reading->result_size;
        if (i >= batch->read)
            reading->read(batch->paths[i], result);
        reading->take(reading->context, batch->paths[i], result);
    }
}

void read_ahead(const char *const *paths, size_t count, const struct reading *reading)
{
    AUTO_FREE char *results = allocate((size_t)BATCHES * BATCH_FILES, reading->result_size);
    struct batch batches[BATCHES];
    size_t total = (count + BATCH_FILES - 1) / BATCH_FILES;
    for (size_t begun = 0, taken = 0; taken < total; taken++) {
        for (; begun < total && begun < taken + BATCHES; begun++) {
            struct batch *batch = &batches[begun % BATCHES];
            size_t left = count - begun * BATCH_FILES;
            *batch = (struct batch){.reading = reading,
                                    .paths = paths + begun * BATCH_FILES,
                                    .count = left < BATCH_FILES ? left : BATCH_FILES,
                                    .results = results + begun % BATCHES * BATCH_FILES *
                                                             reading->result_size};
            batch->has_thread = begun > 0 && pthread_create(&batch->thread, NULL, fill, batch) == 0;
        }
        empty(&batches[taken % BATCHES]);
    }
}
