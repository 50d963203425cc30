#include "record/store.h"

#include "base/text.h"
#include "base/warn.h"

#include <errno.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/statfs.h>

/* A shell forks many children that need no more than the first. */
#define FIRST_SIZE PAGE_BYTES
#define LEAST_STEP (3 * PAGE_BYTES)
/* A node names its parent by offset / 8, in 32 bits. */
#define MOST_BYTES (UINT64_C(8) << 32)

/* A stretch of the file, mapped on its own. No chunk spans two. */
struct segment {
    uint8_t *memory;
    uint64_t offset;
    uint64_t end;
};

struct sfp_header *store_header;

static struct {
    struct lock lock;
    const char *folder;
    bool copied;
    bool full;
    ino_t inode;
    unsigned count;
    struct segment segments[80]; /* each adds a quarter, so these pass MOST_BYTES */
} store;

static char path[PATH_BYTES];

/* Whether space that was reserved in this file can be written with no fault. */
static bool is_safe_to_map(long fd)
{
    enum { XFS_MAGIC = 0x58465342, NO_COPY_ON_WRITE = 0x00800000 };
    struct statfs system = {0};
    SYS(fstatfs, fd, &system);
    long flags = NO_COPY_ON_WRITE;
    switch ((uint32_t)system.f_type) {
    case EXT4_SUPER_MAGIC:
    case XFS_MAGIC:
    case TMPFS_MAGIC:
    case OVERLAYFS_SUPER_MAGIC:
        return true;
    case BTRFS_SUPER_MAGIC:
        return SYS(ioctl, fd, _IOW('f', 2, long) /* FS_IOC_SETFLAGS */, &flags) == 0;
    default:
        return false;
    }
}

static uint64_t capacity(void)
{
    return store.count ? store.segments[store.count - 1].end : 0;
}

/* Returns 0 or -errno. `fd` is not used when the file is copied. */
static long add_segment(long fd, size_t size)
{
    uint64_t offset = capacity();
    if (offset + size > MOST_BYTES || !file_size_allowed(offset + size))
        return -EFBIG;
    long error = store.copied ? 0 : SYS(fallocate, fd, 0, offset, size);
    if (error)
        return error;
    uint8_t *memory = store.copied ? pages_new(size) : pages_of_file(fd, offset, size);
    if (!memory)
        return -ENOMEM;
    store.segments[store.count] = (struct segment){memory, offset, offset + size};
    STORE(store.count, store.count + 1);
    return 0;
}

static long grow(size_t size)
{
    if (store.copied)
        return add_segment(-1, size);
    long fd = file_open(path, O_RDWR | O_NOFOLLOW);
    if (fd < 0)
        return fd;
    struct stat status = {0};
    SYS(fstat, fd, &status);
    long error = status.st_ino == store.inode ? add_segment(fd, size) : -ENOENT;
    SYS(close, fd);
    return error;
}

static long create(const char *host, int64_t start_ns)
{
    if (!text_format(path, sizeof path, "%s/%s-%ld-%lx" SFP_SUFFIX, store.folder, host, SYS(getpid),
                     start_ns))
        return -ENAMETOOLONG;
    long fd = file_open(path, O_RDWR | O_CREAT | O_EXCL);
    if (fd != -ENOENT)
        return fd;
    long error = SYS(mkdirat, AT_FDCWD, store.folder, 0777);
    return error && error != -EEXIST ? error : file_open(path, O_RDWR | O_CREAT | O_EXCL);
}

static long map_first(long fd)
{
    struct stat status = {0};
    SYS(fstat, fd, &status);
    store.inode = status.st_ino;
    const char *copy = text_variable(SFP_ENV_COPY);
    store.copied = (copy && !text_equal(copy, "0")) || !is_safe_to_map(fd);
    long error = add_segment(fd, FIRST_SIZE);
    if (error != -EOPNOTSUPP)
        return error;
    store.copied = true;
    return add_segment(fd, FIRST_SIZE);
}

bool store_open(const char *folder, const char *host)
{
    memset(&store, 0, sizeof store);
    store.folder = folder;
    int64_t start_ns = clock_ns(CLOCK_REALTIME);
    long fd = create(host, start_ns);
    long error = fd < 0 ? fd : map_first(fd);
    if (fd >= 0)
        SYS(close, fd);
    if (error) {
        if (fd >= 0)
            SYS(unlinkat, AT_FDCWD, path, 0);
        warn("record in", folder, error);
        return false;
    }
    store_header = (struct sfp_header *)store.segments[0].memory;
    store_header->version = SFP_VERSION;
    store_header->used = store_header->header_size = sizeof *store_header;
    store_header->start_ns = start_ns;
    return true;
}

bool store_publish_header(void)
{
    uint64_t magic;
    memcpy(&magic, SFP_MAGIC, sizeof magic);
    STORE(*(uint64_t *)store_header, magic);
    if (store_copy())
        return true;
    SYS(unlinkat, AT_FDCWD, path, 0);
    return false;
}

static struct sfp_chunk *append(const struct segment *segment, uint32_t owner, uint64_t size)
{
    uint64_t used = store_header->used;
    struct sfp_chunk *chunk = (struct sfp_chunk *)(segment->memory + (used - segment->offset));
    chunk->owner = owner;
    chunk->size = size;
    STORE(store_header->used, used + size);
    return chunk;
}

static struct sfp_chunk *reserve(uint32_t owner, uint64_t size)
{
    const struct segment *last = &store.segments[store.count - 1];
    uint64_t left = last->end - store_header->used;
    /* What remains must hold a chunk of padding. */
    uint64_t needed = size + sizeof(struct sfp_chunk);
    if (needed <= left)
        return append(last, owner, size);
    if (store.full)
        return NULL;
    uint64_t step = larger(LEAST_STEP, (int64_t)last->end / 4);
    long error = grow(round_up(needed > step ? needed : step, PAGE_BYTES));
    if (error) {
        store.full = true;
        store_note_gap(SFP_GAP_SPACE);
        warn("record more in", store.folder, error);
        return NULL;
    }
    append(last, 0, left)->kind = SFP_CHUNK_PADDING;
    return append(last + 1, owner, size);
}

void *store_reserve(uint32_t owner, size_t size)
{
    lock(&store.lock);
    struct sfp_chunk *chunk = reserve(owner, sizeof *chunk + round_up(size, 8));
    unlock(&store.lock);
    return chunk ? chunk + 1 : NULL;
}

uint64_t store_publish(void *contents, enum sfp_chunk_kind kind)
{
    STORE(((struct sfp_chunk *)contents)[-1].kind, kind);
    const struct segment *segment = store.segments;
    while ((uintptr_t)contents - (uintptr_t)segment->memory >= segment->end - segment->offset)
        segment++;
    return segment->offset + ((uint8_t *)contents - segment->memory);
}

void *store_at(uint64_t offset)
{
    const struct segment *segment = store.segments;
    while (offset >= segment->end)
        segment++;
    return segment->memory + (offset - segment->offset);
}

/* The next chunk of a kind from `*offset` on, which starts as 0, or NULL. */
static struct sfp_chunk *next_chunk(uint64_t *offset, enum sfp_chunk_kind kind)
{
    if (!*offset)
        *offset = sizeof *store_header;
    while (*offset < LOAD(store_header->used)) {
        struct sfp_chunk *chunk = store_at(*offset);
        *offset += chunk->size;
        if (LOAD(chunk->kind) == kind)
            return chunk;
    }
    return NULL;
}

void store_each_arc(void (*visit)(struct sfp_arc *, void *), void *context)
{
    uint64_t offset = 0;
    for (struct sfp_chunk *chunk; (chunk = next_chunk(&offset, SFP_CHUNK_ARCS));) {
        struct sfp_arc *arcs = (struct sfp_arc *)(chunk + 1);
        for (size_t i = 0; i < (chunk->size - sizeof *chunk) / sizeof *arcs; i++)
            if (LOAD(arcs[i].to))
                visit(&arcs[i], context);
    }
}

void store_each_node(void (*visit)(struct sfp_node *, void *), void *context)
{
    uint64_t offset = 0;
    for (struct sfp_chunk *chunk; (chunk = next_chunk(&offset, SFP_CHUNK_NODES));) {
        struct sfp_node *nodes = (struct sfp_node *)(chunk + 1);
        for (size_t i = 0; i < (chunk->size - sizeof *chunk) / sizeof *nodes; i++)
            if (LOAD(nodes[i].address))
                visit(&nodes[i], context);
    }
}

void store_note_gap(enum sfp_gap gap)
{
    SET_BITS(store_header->gaps, gap);
}

bool store_needs_copies(void)
{
    return store.copied;
}

/* Other threads go on writing. Copied from the end, no node lacks its parent;
 * and under the lock, no address lacks its module. */
static uint64_t *snapshot(size_t *size)
{
    lock(&store.lock);
    *size = store_header->used;
    uint64_t *copy = pages_new(*size);
    const struct segment *segment = &store.segments[store.count - 1];
    for (size_t i = *size / sizeof *copy; copy && i-- > 0;) {
        segment -= i * sizeof *copy < segment->offset;
        copy[i] = LOAD(((uint64_t *)segment->memory)[i - segment->offset / sizeof *copy]);
    }
    unlock(&store.lock);
    return copy;
}

static long replace_file(const void *data, size_t size)
{
    static char temporary[PATH_BYTES + 8];
    text_format(temporary, sizeof temporary, "%s.new", path);
    long fd = file_open(temporary, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW);
    if (fd < 0)
        return fd;
    long error = file_write(fd, data, size);
    long late_error = SYS(close, fd);
    if (!error)
        error = late_error ? late_error : SYS(renameat, AT_FDCWD, temporary, AT_FDCWD, path);
    if (error)
        SYS(unlinkat, AT_FDCWD, temporary, 0);
    return error;
}

bool store_copy(void)
{
    if (!store.copied)
        return true;
    size_t size;
    uint64_t *copy = snapshot(&size);
    long error = copy ? replace_file(copy, size) : -ENOMEM;
    if (copy)
        SYS(munmap, copy, size);
    if (error)
        warn("record in", store.folder, error);
    return !error;
}
