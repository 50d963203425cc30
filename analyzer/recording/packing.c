#include "recording/packing.h"

#include "recording/liveness.h"
#include "recording/pack.h"

#include <unistd.h>

/* Reading one member unpacks them all. */
#define FULL_BYTES ((size_t)1 << 20)
#define MOST_MEMBER_BYTES ((size_t)4 << 20)

struct packer {
    const char *folder;
    const char *id;
    struct strings pool;
    chars contents;
    VEC(const char *) paths; /* of the files in `contents` */
    unsigned packs;
    bool first_written;
};

static void flush(struct packer *packer)
{
    if (packer->paths.count == 0)
        return;
    AUTO_FREE char *path =
        packer->packs++
            ? format_text("%s/%s-%u" PACK_SUFFIX, packer->folder, packer->id, packer->packs)
            : format_text("%s/%s" PACK_SUFFIX, packer->folder, packer->id);
    struct bytes bytes = pack_close(&packer->contents);
    struct error ignored;
    bool written = file_write(path, &bytes, &ignored);
    packer->first_written |= written && packer->packs == 1;
    if (written)
        VEC_EACH (packed, packer->paths)
            unlink(*packed);
    free(bytes.data);
    packer->contents.count = packer->paths.count = 0;
}

/* If it is the file of a process that has ended, leaves out the room that was never used. */
static bool trim_if_ended(const char *name, struct bytes *bytes)
{
    struct sfp_header header;
    if (bytes->size < sizeof header)
        return false;
    memcpy(&header, bytes->data, sizeof header);
    if (memcmp(header.magic, SFP_MAGIC, sizeof header.magic) != 0 || header.used > bytes->size)
        return false;
    bytes->size = header.used;
    return liveness_of(name, &header).ended;
}

static void add_file(struct packer *packer, const char *path, const struct bytes *bytes)
{
    pack_add(&packer->contents, base_name(path), bytes);
    *VEC_PUSH(packer->paths) = path;
    if (packer->contents.count >= FULL_BYTES)
        flush(packer);
}

static void add_process(struct packer *packer, const char *name)
{
    const char *path = intern_format(&packer->pool, "%s/%s", packer->folder, name);
    struct bytes bytes = {0};
    struct error ignored;
    if (file_read(path, MOST_MEMBER_BYTES, &bytes, &ignored) && trim_if_ended(name, &bytes))
        add_file(packer, path, &bytes);
    free(bytes.data);
}

bool pack_record(const char *folder, const struct record *record)
{
    struct packer packer = {.folder = folder, .id = record->id};
    entries list = {0};
    struct error ignored;
    folder_list(folder, &packer.pool, &list, &ignored);
    AUTO_FREE char *path = record_path(folder, record->id);
    struct bytes bytes = record_file(record);
    add_file(&packer, path, &bytes);
    free(bytes.data);
    VEC_EACH (entry, list)
        if (ends_with(entry->name, SFP_SUFFIX))
            add_process(&packer, entry->name);
    flush(&packer);
    rmdir(intern_format(&packer.pool, "%s/" RUNS_FOLDER, folder));
    VEC_FREE(list);
    VEC_FREE(packer.contents);
    VEC_FREE(packer.paths);
    strings_deinit(&packer.pool);
    return packer.first_written;
}
