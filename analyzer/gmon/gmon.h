/* GNU's gmon.out format: parsing one file, summing many, and writing the sum.
 *
 * A file is a header and then tagged records, with no padding, in its
 * executable's byte order and pointer size. Addresses are link-time ones. */
#ifndef SFPROF_GMON_GMON_H
#define SFPROF_GMON_GMON_H

#include "base/error.h"
#include "base/file.h"
#include "base/map.h"
#include "base/memory.h"

#define GMON_MAGIC "gmon"
enum { GMON_VERSION = 1, GMON_SPARE_BYTES = 12, GMON_UNIT_BYTES = 15 };
enum gmon_tag { GMON_HISTOGRAM, GMON_ARC, GMON_BLOCKS, GMON_TAGS };

/* Limits: glibc writes one range, and half a byte of histogram for each byte of code. */
#define GMON_MAX_BYTES ((size_t)1 << 30)
enum { GMON_MAX_RANGES = 4096 };

struct gmon_layout {
    unsigned pointer_size;
    bool big_endian;
};

/* What a sample stands for. */
struct gmon_clock {
    uint32_t rate; /* samples for each unit; 0 without a histogram */
    char unit[GMON_UNIT_BYTES + 1];
    char letter;
};

/* The addresses [low, high), cut into bins of equal width. */
struct gmon_range {
    uint64_t low;
    uint64_t high;
    uint32_t bins;
};

struct gmon_arc {
    uint64_t from; /* in the caller */
    uint64_t to;   /* in the callee */
    uint64_t count;
};

/* A basic block's count. No compiler still writes them. */
struct gmon_block {
    uint64_t address;
    uint64_t count;
};

struct gmon_record {
    struct gmon_range range;
    const uint8_t *samples; /* 16 bits a bin, in the bytes that were parsed */
};

/* One file. It starts zeroed. */
struct gmon_file {
    struct gmon_layout layout;
    struct gmon_clock clock;
    uint32_t records[GMON_TAGS]; /* how many of each kind */
    VEC(struct gmon_record) histograms;
    VEC(struct gmon_arc) arcs;
    VEC(struct gmon_block) blocks;
};

struct gmon_histogram {
    struct gmon_range range;
    uint64_t *samples;
};

/* The sum of files. It starts zeroed. */
struct gmon {
    struct gmon_clock clock;
    VEC(struct gmon_histogram) histograms; /* disjoint */
    VEC(struct gmon_arc) arcs;             /* in order of first appearance */
    VEC(struct gmon_block) blocks;
    struct map arc_index;
    struct map block_index;
};

/* `bytes` must outlive the file, which the caller deinitialises, after a failure too. */
bool gmon_parse(const char *path, struct bytes bytes, struct gmon_layout layout,
                struct gmon_file *file, struct error *error);
void gmon_file_deinit(struct gmon_file *file);

/* Adds all of a file, or none of it. */
bool gmon_add(struct gmon *sum, const struct gmon_file *file, const char *path,
              struct error *error);
void gmon_deinit(struct gmon *sum);

/* A value too large for its field becomes several records, which readers sum. */
void gmon_write(const struct gmon *sum, struct gmon_layout layout, FILE *out);

/* In bytes; seldom a whole number. */
static inline double gmon_bin_width(struct gmon_range range)
{
    return (double)(range.high - range.low) / range.bins;
}

#endif
