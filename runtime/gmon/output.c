#include "gmon/output.h"

#include "base/warn.h"
#include "gmon/bodies.h"
#include "record/store.h"

#include <errno.h>
#include <string.h>

enum { TAG_HISTOGRAM = 0, TAG_ARC = 1 };

#define RATE_HZ 1000
#define BIN_BYTES 2 /* gprof's smallest, so that no bin straddles two functions */
/* Only the stretches of code that took time get a record. */
#define RECORD_BINS 512

struct __attribute__((packed)) histogram_record {
    uint8_t tag;
    uint64_t low;
    uint64_t high;
    uint32_t count;
    uint32_t rate;
    char unit[15];
    char abbreviation;
    uint16_t bins[RECORD_BINS];
};

struct __attribute__((packed)) arc_record {
    uint8_t tag;
    uint64_t from;
    uint64_t to;
    uint32_t count;
};

static struct {
    const struct placement *program;
    uint64_t low; /* link-time address of the first bin */
    uint64_t *bin_ns;
    bool *took_time; /* for each record */
    uint64_t carried_ns;
    long fd;
    long error;
    size_t used;
    uint8_t buffer[4 * PAGE_BYTES];
} out LARGE;

static void flush(void)
{
    if (!out.error)
        out.error = file_write(out.fd, out.buffer, out.used);
    out.used = 0;
}

static void put(const void *data, size_t size)
{
    if (out.used + size > sizeof out.buffer)
        flush();
    memcpy(out.buffer + out.used, data, size);
    out.used += size;
}

static void add_to_bin(struct sfp_node *node, void *unused)
{
    (void)unused;
    uint64_t address = node->address;
    if (address == SFP_MARK_DENORMAL && node->parent)
        address = ((const struct sfp_node *)store_at(node->parent * UINT64_C(8)))->address;
    if (SFP_MODULE_OF(address) != PROGRAM_MODULE || !node->ns)
        return;
    uint64_t bias = out.program->bias;
    size_t bin = (bodies_leave(SFP_OFFSET_OF(address) + bias) - bias - out.low) / BIN_BYTES;
    out.bin_ns[bin] += node->ns;
    out.took_time[bin / RECORD_BINS] = true;
}

/* Turns times into ticks. What rounding takes from one bin, the next gets. */
static void round_bins(uint64_t *bins)
{
    const uint64_t tick_ns = SECOND / RATE_HZ;
    for (size_t i = 0; i < RECORD_BINS; i++) {
        out.carried_ns += bins[i];
        bins[i] = out.carried_ns / tick_ns;
        out.carried_ns %= tick_ns;
    }
}

/* gprof sums repeated records, which is how a bin passes 16 bits. */
static void put_histogram(size_t index)
{
    static struct histogram_record record = {TAG_HISTOGRAM, 0,         0,   RECORD_BINS,
                                             RATE_HZ,       "seconds", 's', {0}};
    record.low = out.low + index * RECORD_BINS * BIN_BYTES;
    record.high = record.low + (size_t)RECORD_BINS * BIN_BYTES;
    uint64_t *ticks = out.bin_ns + index * RECORD_BINS, left;
    round_bins(ticks);
    do {
        left = 0;
        for (size_t i = 0; i < RECORD_BINS; i++) {
            record.bins[i] = smaller((int64_t)ticks[i], UINT16_MAX);
            ticks[i] -= record.bins[i];
            left |= ticks[i];
        }
        put(&record, sizeof record);
    } while (left);
}

static void put_arc(struct sfp_arc *arc, void *unused)
{
    (void)unused;
    if (arc->to_module != PROGRAM_MODULE)
        return;
    uint64_t bias = out.program->bias;
    struct arc_record record = {TAG_ARC, 0, SFP_OFFSET_OF(arc->to) - bias, 0};
    if (arc->from_module == PROGRAM_MODULE)
        record.from = bodies_leave(arc->from - 1) - bias;
    for (uint64_t left = arc->count; left; left -= record.count) {
        record.count = left < UINT32_MAX ? left : UINT32_MAX;
        put(&record, sizeof record);
    }
}

/* Returns 0 or -errno. */
static long put_all(void)
{
    const struct placement *program = out.program;
    out.low = (program->code.start - program->bias) & ~(PAGE_BYTES - 1);
    size_t bytes = program->code.end - program->bias - out.low;
    size_t records = bytes / BIN_BYTES / RECORD_BINS + 1;
    size_t size = records * (RECORD_BINS * sizeof *out.bin_ns + sizeof *out.took_time);
    out.bin_ns = pages_new(size);
    if (!out.bin_ns)
        return -ENOMEM;
    out.took_time = (bool *)(out.bin_ns + records * RECORD_BINS);
    out.carried_ns = SECOND / RATE_HZ / 2;
    static const char header[20] = "gmon\1";
    put(header, sizeof header);
    bodies_measure(program);
    store_each_node(add_to_bin, NULL);
    for (size_t i = 0; i < records; i++)
        if (out.took_time[i] || i == 0) /* gprof needs one record */
            put_histogram(i);
    SYS(munmap, out.bin_ns, size);
    store_each_arc(put_arc, NULL);
    flush();
    return out.error;
}

void gmon_write(const struct module *program, const char *path)
{
    /* The programs of a pipe end together, and must not mix their files. */
    static LARGE char temporary[PATH_BYTES + 32];
    text_format(temporary, sizeof temporary, "%s.%lx.new", path,
                (long)(store_header->start_ns + store_header->pid));
    out.program = &program->placement;
    out.error = 0;
    out.used = 0;
    out.fd = file_open(temporary, O_WRONLY | O_CREAT | O_EXCL);
    if (out.fd < 0) {
        warn("write", path, out.fd);
        return;
    }
    long error = put_all();
    SYS(close, out.fd);
    /* A rename over the old file would wait for the disk, on ext4. */
    SYS(unlinkat, AT_FDCWD, path, 0);
    if (!error)
        error = SYS(renameat, AT_FDCWD, temporary, AT_FDCWD, path);
    if (error) {
        SYS(unlinkat, AT_FDCWD, temporary, 0);
        warn("write", path, error);
    }
}
