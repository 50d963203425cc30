#include "gmon/gmon.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

struct cursor {
    const char *path;
    struct bytes bytes;
    size_t at;
    size_t record; /* where the current one starts */
    struct gmon_layout layout;
    struct error *error;
};

/* Every read is preceded by this check of the bytes that it takes. */
static bool need(struct cursor *cursor, uint64_t size, const char *what)
{
    size_t left = cursor->bytes.size - cursor->at;
    if (size <= left)
        return true;
    return fail(cursor->error,
                "%s: truncated: the %s at byte %zu needs %" PRIu64
                " bytes, and %zu are left; run the program again",
                cursor->path, what, cursor->record, size, left);
}

static uint64_t take(struct cursor *cursor, unsigned size)
{
    const uint8_t *data = cursor->bytes.data + cursor->at;
    cursor->at += size;
    uint64_t value = 0;
    for (unsigned i = 0; i < size; i++)
        value = value << 8 | data[cursor->layout.big_endian ? i : size - 1 - i];
    return value;
}

static bool damaged(const struct cursor *cursor, const char *cause)
{
    return fail(cursor->error, "%s: damaged at byte %zu: %s; run the program again", cursor->path,
                cursor->record, cause);
}

static bool parse_header(struct cursor *cursor)
{
    size_t size = cursor->bytes.size;
    size_t magic = strlen(GMON_MAGIC);
    if (size == 0)
        return fail(cursor->error,
                    "%s: empty; the program may not have ended, or the disk was full",
                    cursor->path);
    if (memcmp(cursor->bytes.data, GMON_MAGIC, size < magic ? size : magic) != 0)
        return fail(cursor->error,
                    "%s: not a gmon.out file in GNU's format; name the executable first, and then "
                    "the files that it wrote",
                    cursor->path);
    if (!need(cursor, magic + 4 + GMON_SPARE_BYTES, "header"))
        return false;
    cursor->at += magic;
    uint32_t version = (uint32_t)take(cursor, 4);
    cursor->at += GMON_SPARE_BYTES;
    if (version == __builtin_bswap32(GMON_VERSION))
        return fail(cursor->error,
                    "%s: not in the executable's byte order; name the executable that wrote it",
                    cursor->path);
    if (version != GMON_VERSION)
        return fail(cursor->error, "%s: gmon.out version %u, and this sfprof reads only version %d",
                    cursor->path, version, GMON_VERSION);
    if (cursor->at == size)
        return fail(cursor->error,
                    "%s: truncated: no records after the header; run the program again",
                    cursor->path);
    return true;
}

static bool parse_clock(struct cursor *cursor, struct gmon_clock *clock)
{
    *clock = (struct gmon_clock){.rate = (uint32_t)take(cursor, 4)};
    memcpy(clock->unit, cursor->bytes.data + cursor->at, GMON_UNIT_BYTES);
    cursor->at += GMON_UNIT_BYTES;
    clock->letter = (char)take(cursor, 1);

    bool text = isprint((unsigned char)clock->letter);
    for (const char *letter = clock->unit; *letter; letter++)
        text = text && isprint((unsigned char)*letter);
    if (!text)
        return damaged(cursor, "a histogram's unit is not text");
    return clock->rate > 0 || damaged(cursor, "a histogram's sampling rate is 0");
}

static bool parse_histogram(struct cursor *cursor, struct gmon_file *file)
{
    unsigned pointer = cursor->layout.pointer_size;
    if (!need(cursor, 2 * pointer + 4 + 4 + GMON_UNIT_BYTES + 1, "histogram"))
        return false;
    struct gmon_range range;
    range.low = take(cursor, pointer);
    range.high = take(cursor, pointer);
    range.bins = (uint32_t)take(cursor, 4);
    struct gmon_clock clock;
    if (!parse_clock(cursor, &clock))
        return false;
    if (file->clock.rate != 0 &&
        (clock.rate != file->clock.rate || strcmp(clock.unit, file->clock.unit) != 0))
        return damaged(cursor, "its histograms differ in sampling rate or unit");
    file->clock = clock;
    if (range.high < range.low || (range.high == range.low && range.bins > 0))
        return damaged(cursor, "a histogram ends before it starts");
    if (!need(cursor, 2 * (uint64_t)range.bins, "histogram"))
        return false;
    if (range.bins > 0)
        *VEC_PUSH(file->histograms) = (struct gmon_record){range, cursor->bytes.data + cursor->at};
    cursor->at += 2 * (size_t)range.bins;
    return true;
}

static bool parse_arc(struct cursor *cursor, struct gmon_file *file)
{
    unsigned pointer = cursor->layout.pointer_size;
    if (!need(cursor, 2 * pointer + 4, "arc"))
        return false;
    struct gmon_arc *arc = VEC_PUSH(file->arcs);
    arc->from = take(cursor, pointer);
    arc->to = take(cursor, pointer);
    arc->count = take(cursor, 4);
    return true;
}

static bool parse_blocks(struct cursor *cursor, struct gmon_file *file)
{
    unsigned pointer = cursor->layout.pointer_size;
    if (!need(cursor, 4, "basic-block record"))
        return false;
    uint64_t count = take(cursor, 4);
    if (!need(cursor, count * 2 * pointer, "basic-block record"))
        return false;
    for (uint64_t i = 0; i < count; i++) {
        struct gmon_block *block = VEC_PUSH(file->blocks);
        block->address = take(cursor, pointer);
        block->count = take(cursor, pointer);
    }
    return true;
}

static bool parse_records(struct cursor *cursor, struct gmon_file *file)
{
    static bool (*const parsers[GMON_TAGS])(struct cursor *, struct gmon_file *) = {
        [GMON_HISTOGRAM] = parse_histogram,
        [GMON_ARC] = parse_arc,
        [GMON_BLOCKS] = parse_blocks,
    };
    while (cursor->at < cursor->bytes.size) {
        cursor->record = cursor->at;
        uint64_t tag = take(cursor, 1);
        if (tag >= GMON_TAGS)
            return damaged(cursor, "a record has an unknown tag");
        if (!parsers[tag](cursor, file))
            return false;
        file->records[tag]++;
    }
    return true;
}

bool gmon_parse(const char *path, struct bytes bytes, struct gmon_layout layout,
                struct gmon_file *file, struct error *error)
{
    struct cursor cursor = {.path = path, .bytes = bytes, .layout = layout, .error = error};
    if (!parse_header(&cursor))
        return false;
    struct cursor again = cursor;
    file->layout = layout;
    if (parse_records(&cursor, file))
        return true;

    /* The file does not give its pointer size, so a wrong one looks like damage. */
    struct gmon_file other = {0};
    struct error ignored;
    again.layout.pointer_size = layout.pointer_size == 4 ? 8 : 4;
    again.error = &ignored;
    if (parse_records(&again, &other))
        error_set(error,
                  "%s: from a %u-bit program, and the executable is %u-bit; name the one that "
                  "wrote it",
                  path, 8 * again.layout.pointer_size, 8 * layout.pointer_size);
    gmon_file_deinit(&other);
    return false;
}

void gmon_file_deinit(struct gmon_file *file)
{
    VEC_FREE(file->histograms);
    VEC_FREE(file->arcs);
    VEC_FREE(file->blocks);
}
