#include "recording/snapshots.h"

#include "recording/pack.h"

#include <string.h>

/* `modules` gives the recording's module for a number of the file's. */
static void add_chunk(const struct map *modules, struct sfp_chunk chunk, const uint8_t *start,
                      snapshots *list)
{
    struct sfp_snapshot stored;
    for (uint64_t at = sizeof chunk; at + sizeof stored <= chunk.size; at += sizeof stored) {
        memcpy(&stored, start + at, sizeof stored);
        uint32_t module = map_get(modules, SFP_MODULE_OF(stored.address), 0);
        if (module != NONE)
            *VEC_PUSH(*list) =
                (struct snapshot){{module, SFP_OFFSET_OF(stored.address)}, chunk.owner, stored};
    }
}

void snapshots_read(const struct image *image, snapshots *list)
{
    struct bytes bytes;
    struct error ignored; /* without them there are fewer findings, and no figure changes */
    AUTO_FREE char *path = file_path(image->file);
    if (!stored_read(path, UINT32_MAX, &bytes, &ignored))
        return;
    uint64_t end = image->header.used < bytes.size ? image->header.used : bytes.size;
    struct map modules = {0};
    uint32_t met = 0;
    struct sfp_chunk chunk;
    /* A snapshot may name a module that lies after it. */
    for (int pass = 0; pass < 2; pass++)
        for (uint64_t at = image->header.header_size; at + sizeof chunk <= end; at += chunk.size) {
            memcpy(&chunk, bytes.data + at, sizeof chunk);
            if (chunk.size < sizeof chunk || chunk.size > end - at)
                break;
            if (pass == 0 && chunk.kind == SFP_CHUNK_MODULE && met < image->modules.count)
                *map_slot(&modules, chunk.owner, 0) = image->modules.items[met++].module;
            if (pass == 1 && chunk.kind == SFP_CHUNK_SNAPSHOTS)
                add_chunk(&modules, chunk, bytes.data + at, list);
        }
    map_deinit(&modules);
    free(bytes.data);
}
