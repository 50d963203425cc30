#include "gmon/gmon.h"

struct writer {
    struct gmon_layout layout;
    FILE *out;
};

static void put(const struct writer *writer, uint64_t value, unsigned size)
{
    for (unsigned i = 0; i < size; i++)
        putc_unlocked((uint8_t)(value >> 8 * (writer->layout.big_endian ? size - 1 - i : i)),
                      writer->out);
}

/* What is left of a value after `done`, up to `most`. */
static uint64_t portion(uint64_t value, uint64_t done, uint64_t most)
{
    uint64_t left = value > done ? value - done : 0;
    return left < most ? left : most;
}

static void write_histogram(const struct writer *writer, const struct gmon_clock *clock,
                            const struct gmon_histogram *histogram)
{
    bool more = true;
    for (uint64_t done = 0; more; done += UINT16_MAX) {
        put(writer, GMON_HISTOGRAM, 1);
        put(writer, histogram->range.low, writer->layout.pointer_size);
        put(writer, histogram->range.high, writer->layout.pointer_size);
        put(writer, histogram->range.bins, 4);
        put(writer, clock->rate, 4);
        fwrite(clock->unit, 1, GMON_UNIT_BYTES, writer->out);
        put(writer, (uint8_t)clock->letter, 1);
        more = false;
        for (uint32_t i = 0; i < histogram->range.bins; i++) {
            put(writer, portion(histogram->samples[i], done, UINT16_MAX), 2);
            more |= histogram->samples[i] > done + UINT16_MAX;
        }
    }
}

static void write_arc(const struct writer *writer, const struct gmon_arc *arc)
{
    uint64_t left = arc->count;
    do {
        uint64_t count = portion(left, 0, UINT32_MAX);
        put(writer, GMON_ARC, 1);
        put(writer, arc->from, writer->layout.pointer_size);
        put(writer, arc->to, writer->layout.pointer_size);
        put(writer, count, 4);
        left -= count;
    } while (left > 0);
}

void gmon_write(const struct gmon *sum, struct gmon_layout layout, FILE *out)
{
    struct writer writer = {layout, out};
    static const uint8_t spare[GMON_SPARE_BYTES];
    fputs(GMON_MAGIC, out);
    put(&writer, GMON_VERSION, 4);
    fwrite(spare, 1, sizeof spare, out);

    VEC_EACH (histogram, sum->histograms)
        write_histogram(&writer, &sum->clock, histogram);
    VEC_EACH (arc, sum->arcs)
        write_arc(&writer, arc);
    if (sum->blocks.count > 0) {
        put(&writer, GMON_BLOCKS, 1);
        put(&writer, sum->blocks.count, 4);
    }
    VEC_EACH (block, sum->blocks) {
        put(&writer, block->address, layout.pointer_size);
        put(&writer, block->count, layout.pointer_size);
    }
}
