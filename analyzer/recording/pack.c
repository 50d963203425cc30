#include "recording/pack.h"

#include "base/gzip.h"

#include <sys/stat.h>

#define PACK_MAGIC "SFPACK\r\n"
#define MAX_PACK_BYTES ((size_t)1 << 30)
/* A Flow's time includes its packing. */
#define LEVEL 2

struct member_header {
    uint64_t name_size; /* with its NUL and padding */
    uint64_t size;
};

static uint64_t padded(uint64_t size)
{
    return (size + 7) / 8 * 8;
}

static bool find_members(struct pack *pack)
{
    uint8_t *data = pack->bytes.data;
    size_t size = pack->bytes.size;
    if (size % 8 != 0 || !starts_with((const char *)data, PACK_MAGIC))
        return false;
    struct member_header header;
    for (size_t at = strlen(PACK_MAGIC); at < size; at += header.name_size + padded(header.size)) {
        if (size - at < sizeof header)
            return false;
        memcpy(&header, data + at, sizeof header);
        at += sizeof header;
        const char *name = (const char *)data + at;
        if (header.name_size % 8 != 0 || header.name_size == 0 || header.name_size > size - at ||
            header.size > size - at - header.name_size || name[header.name_size - 1] != '\0' ||
            strchr(name, '/'))
            return false;
        *VEC_PUSH(pack->members) =
            (struct member){name, {data + at + header.name_size, header.size}};
    }
    return true;
}

bool pack_read(const char *path, struct pack *pack, struct error *error)
{
    *pack = (struct pack){0};
    struct bytes zipped = {0};
    bool ok = file_read(path, MAX_PACK_BYTES, &zipped, error) &&
              gunzip(path, &zipped, MAX_PACK_BYTES, &pack->bytes, error) &&
              (find_members(pack) || fail(error, "%s: damaged, or from a newer sfprof", path));
    free(zipped.data);
    if (!ok)
        pack_deinit(pack);
    return ok;
}

void pack_deinit(struct pack *pack)
{
    free(pack->bytes.data);
    VEC_FREE(pack->members);
    *pack = (struct pack){0};
}

bool is_pack(const char *path)
{
    return ends_with(path, PACK_SUFFIX) || ends_with(path, NAMES_PACK_SUFFIX);
}

/* The caller frees it. */
static char *parent_of(const char *path)
{
    const char *name = base_name(path);
    return name == path ? format_text(".") : allocated(strndup(path, (size_t)(name - path - 1)));
}

/* A user may have given a folder such a name. */
static bool is_pack_file(const char *path)
{
    struct stat status;
    return is_pack(path) && !(stat(path, &status) == 0 && S_ISDIR(status.st_mode));
}

bool is_in_pack(const char *path)
{
    AUTO_FREE char *parent = parent_of(path);
    return is_pack_file(parent);
}

const char *folder_around(struct strings *pool, const char *path)
{
    AUTO_FREE char *parent = parent_of(path);
    AUTO_FREE char *above = is_pack_file(parent) ? parent_of(parent) : NULL;
    return intern(pool, above ? above : parent);
}

/* A pack's members are mostly asked for one after another, so the last is kept. */
static const struct pack *open_pack(const char *path, struct error *error)
{
    static struct pack last;
    static char *last_path;
    if (last_path && strcmp(last_path, path) == 0)
        return &last;
    pack_deinit(&last);
    free(last_path);
    last_path = pack_read(path, &last, error) ? format_text("%s", path) : NULL;
    return last_path ? &last : NULL;
}

bool stored_read(const char *path, size_t limit, struct bytes *bytes, struct error *error)
{
    AUTO_FREE char *parent = parent_of(path);
    if (!is_pack_file(parent))
        return file_read(path, limit, bytes, error);
    const struct pack *pack = open_pack(parent, error);
    if (pack == NULL)
        return false;
    VEC_EACH (member, pack->members)
        if (strcmp(member->name, base_name(path)) == 0) {
            size_t size = member->bytes.size;
            *bytes = (struct bytes){memcpy(allocate(size + 1, 1), member->bytes.data, size), size};
            return true;
        }
    return fail(error, "%s: not in the pack", path);
}

bool stored_list(const char *path, struct strings *pool, entries *list, struct error *error)
{
    if (!is_pack_file(path))
        return folder_list(path, pool, list, error);
    const struct pack *pack = open_pack(path, error);
    if (pack == NULL)
        return false;
    VEC_EACH (member, pack->members)
        VEC_PUSH(*list)->name = intern(pool, member->name);
    return true;
}

static void append_padded(chars *contents, const void *data, size_t size)
{
    chars_append(contents, data, size);
    chars_append(contents, "\0\0\0\0\0\0\0", padded(size) - size);
}

void pack_add(chars *contents, const char *name, const struct bytes *bytes)
{
    if (contents->count == 0)
        chars_append(contents, PACK_MAGIC, strlen(PACK_MAGIC));
    struct member_header header = {padded(strlen(name) + 1), bytes->size};
    append_padded(contents, &header, sizeof header);
    append_padded(contents, name, strlen(name) + 1);
    append_padded(contents, bytes->data, bytes->size);
}

struct bytes pack_close(const chars *contents)
{
    return gzip(contents->items, contents->count, LEVEL);
}
