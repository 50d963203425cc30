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
    uint64_t used; /* the header has this too, while the file is mapped */
    ino_t inode;
    unsigned count;
    struct segment segments[80]; /* each adds a quarter, so these pass MOST_BYTES */
} store;

static LARGE char path[PATH_BYTES];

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
    if (offset + size > MOST_BYTES || (!store.copied && !file_size_allowed(offset + size)))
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

static long grow_file(void *size)
{
    long fd = file_open(path, O_RDWR | O_NOFOLLOW);
    if (fd < 0)
        return fd;
    struct stat status = {0};
    SYS(fstat, fd, &status);
    long error = status.st_ino == store.inode ? add_segment(fd, *(size_t *)size) : -ENOENT;
    SYS(close, fd);
    return error;
}

/* Where the file cannot grow, recording goes on in memory: there may be room for a copy later. */
static long grow(size_t size)
{
    if (!store.copied) {
        long error = with_a_descriptor(grow_file, &size);
        if (!error || error == -ENOMEM)
            return error;
        store_note_gap(SFP_GAP_SPACE);
        STORE(store.copied, true);
    }
    return add_segment(-1, size);
}

/* Leaves the first segment mapped, or else marks the file as one to be copied. */
static long create_file(void *unused)
{
    (void)unused;
    long fd = file_open(path, O_RDWR | O_CREAT | O_EXCL);
    if (fd == -ENOENT) {
        long error = SYS(mkdirat, AT_FDCWD, store.folder, 0777);
        fd = error && error != -EEXIST ? error : file_open(path, O_RDWR | O_CREAT | O_EXCL);
    }
    if (fd < 0)
        return fd;
    struct stat status = {0};
    SYS(fstat, fd, &status);
    store.inode = status.st_ino;
    const char *copy = text_variable(SFP_ENV_COPY);
    store.copied =
        (copy && !text_equal(copy, "0")) || !is_safe_to_map(fd) || add_segment(fd, FIRST_SIZE) != 0;
    SYS(close, fd);
    return 0;
}

bool store_open(const char *folder, const char *host)
{
    memset(&store, 0, sizeof store);
    store.folder = folder;
    int64_t start_ns = clock_ns(CLOCK_REALTIME);
    long error = text_format(path, sizeof path, "%s/%s-%ld-%lx" SFP_SUFFIX, folder, host,
                             SYS(getpid), start_ns)
                     ? with_a_descriptor(create_file, NULL)
                     : -ENAMETOOLONG;
    /* These may pass. */
    store.copied |= error == -ENOSPC || error == -EDQUOT || error == -EMFILE || error == -ENFILE;
    if (store.copied)
        error = add_segment(-1, FIRST_SIZE);
    if (error) {
        warn("record in", folder, error);
        return false;
    }
    store_header = (struct sfp_header *)store.segments[0].memory;
    store_header->version = SFP_VERSION;
    store.used = store_header->used = store_header->header_size = sizeof *store_header;
    store_header->start_ns = start_ns;
    return true;
}

void store_publish_header(void)
{
    uint64_t magic;
    memcpy(&magic, SFP_MAGIC, sizeof magic);
    STORE(*(uint64_t *)store_header, magic);
    store_copy(false);
}

static struct sfp_chunk *append(const struct segment *segment, uint32_t owner, uint64_t size)
{
    struct sfp_chunk *chunk =
        (struct sfp_chunk *)(segment->memory + (store.used - segment->offset));
    chunk->owner = owner;
    chunk->size = size;
    STORE(store.used, store.used + size);
    if (!store.copied)
        STORE(store_header->used, store.used);
    return chunk;
}

static struct sfp_chunk *reserve(uint32_t owner, uint64_t size)
{
    const struct segment *last = &store.segments[store.count - 1];
    uint64_t left = last->end - store.used;
    /* What remains must hold a chunk of padding. */
    uint64_t needed = size + sizeof(struct sfp_chunk);
    if (needed <= left)
        return append(last, owner, size);
    uint64_t step = larger(LEAST_STEP, (int64_t)last->end / 4);
    long error = grow(round_up(needed > step ? needed : step, PAGE_BYTES));
    if (error) {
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
    for (unsigned count = LOAD(store.count), half; (half = count / 2); count -= half)
        segment += offset >= segment[half].offset ? half : 0;
    return segment->memory + (offset - segment->offset);
}

/* The next chunk of a kind from `*offset` on, which starts as 0, or NULL. */
static struct sfp_chunk *next_chunk(uint64_t *offset, enum sfp_chunk_kind kind)
{
    if (!*offset)
        *offset = sizeof *store_header;
    while (*offset < LOAD(store.used)) {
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
    return LOAD(store.copied);
}

/* Other threads go on writing. Copied from the end, no node lacks its parent;
 * and under the lock, no address lacks its module. */
static struct sfp_header *snapshot(void)
{
    lock(&store.lock);
    uint64_t size = store.used;
    uint64_t *copy = pages_new(size);
    const struct segment *segment = &store.segments[store.count - 1];
    for (size_t i = size / sizeof *copy; copy && i-- > 0;) {
        segment -= i * sizeof *copy < segment->offset;
        copy[i] = LOAD(((uint64_t *)segment->memory)[i - segment->offset / sizeof *copy]);
    }
    unlock(&store.lock);
    struct sfp_header *header = (struct sfp_header *)copy;
    if (header)
        header->used = size;
    return header;
}

static long replace_file(void *context)
{
    const struct sfp_header *copy = context;
    static LARGE char temporary[PATH_BYTES + 8];
    text_format(temporary, sizeof temporary, "%s.new", path);
    long fd = file_open(temporary, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW);
    if (fd < 0)
        return fd;
    long error = file_write(fd, copy, copy->used);
    long late_error = SYS(close, fd);
    if (!error)
        error = late_error ? late_error : SYS(renameat, AT_FDCWD, temporary, AT_FDCWD, path);
    if (error)
        SYS(unlinkat, AT_FDCWD, temporary, 0);
    return error;
}

void store_copy(bool last)
{
    if (!store_needs_copies())
        return;
    struct sfp_header *copy = snapshot();
    long error = -ENOMEM;
    if (copy) {
        copy->gaps = (copy->gaps & ~SFP_GAP_SPACE) | (last ? 0 : SFP_GAP_STALE);
        error = with_a_descriptor(replace_file, copy);
        SYS(munmap, copy, copy->used);
    }
    if (error)
        warn("record in", store.folder, error);
}
