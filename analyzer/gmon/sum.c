#include "gmon/gmon.h"

#include <math.h>
#include <string.h>

/* Bin widths, in bytes, that differ by less count as one. */
#define WIDTH_TOLERANCE 1e-5

static bool same_range(struct gmon_range a, struct gmon_range b)
{
    return a.low == b.low && a.high == b.high && a.bins == b.bins;
}

/* Finds the histogram for a range, or adds one that has no samples yet. */
static bool place_range(struct gmon *sum, struct map *placed, struct gmon_range range,
                        const char *path, struct error *error)
{
    uint32_t *index = map_slot(placed, range.low, range.high);
    if (*index != NONE && sum->histograms.items[*index].range.bins == range.bins)
        return true;
    VEC_EACH (known, sum->histograms) {
        *index = VEC_INDEX(sum->histograms, known);
        if (same_range(known->range, range))
            return true;
        if ((range.low < known->range.high && known->range.low < range.high) ||
            fabs(gmon_bin_width(range) - gmon_bin_width(known->range)) > WIDTH_TOLERANCE)
            return fail(error,
                        "%s: its histogram differs from the others in range or bin width; sum "
                        "only the files of one build",
                        path);
    }
    if (sum->histograms.count == GMON_MAX_RANGES)
        return fail(error, "%s: over the limit of %d histogram ranges", path, GMON_MAX_RANGES);
    *index = sum->histograms.count;
    VEC_PUSH(sum->histograms)->range = range;
    return true;
}

static void add_samples(struct gmon_histogram *histogram, const uint8_t *data, bool big_endian)
{
    enum { RUN = 16 };
    static const uint8_t zeros[2 * RUN];
    size_t bins = histogram->range.bins;
    if (histogram->samples == NULL)
        histogram->samples = allocate(bins, sizeof *histogram->samples);
    for (size_t start = 0; start < bins; start += RUN) {
        /* Nearly all bins are empty. */
        if (bins - start >= RUN && memcmp(data + 2 * start, zeros, sizeof zeros) == 0)
            continue;
        for (size_t i = start; i < bins && i < start + RUN; i++)
            histogram->samples[i] += data[2 * i + big_endian] | data[2 * i + !big_endian] << 8;
    }
}

static bool add_histograms(struct gmon *sum, const struct gmon_file *file, const char *path,
                           struct error *error)
{
    uint32_t before = sum->histograms.count;
    struct map placed = {0};
    bool ok = true;
    VEC_EACH (record, file->histograms)
        ok = ok && place_range(sum, &placed, record->range, path, error);
    if (ok) {
        VEC_EACH (record, file->histograms) {
            uint32_t index = map_get(&placed, record->range.low, record->range.high);
            add_samples(&sum->histograms.items[index], record->samples, file->layout.big_endian);
        }
    } else {
        sum->histograms.count = before;
    }
    map_deinit(&placed);
    return ok;
}

static void add_arcs(struct gmon *sum, const struct gmon_file *file)
{
    /* Runs of one program list their arcs alike, so the one after the last match is tried first. */
    uint32_t next = 0;
    VEC_EACH (arc, file->arcs) {
        if (next == sum->arcs.count || sum->arcs.items[next].from != arc->from ||
            sum->arcs.items[next].to != arc->to) {
            uint32_t *index = map_slot(&sum->arc_index, arc->from, arc->to);
            if (*index == NONE) {
                *index = sum->arcs.count;
                *VEC_PUSH(sum->arcs) = (struct gmon_arc){arc->from, arc->to, 0};
            }
            next = *index;
        }
        sum->arcs.items[next++].count += arc->count;
    }
}

static void add_blocks(struct gmon *sum, const struct gmon_file *file)
{
    VEC_EACH (block, file->blocks) {
        uint32_t *index = map_slot(&sum->block_index, block->address, 0);
        /* A count that would overflow its field starts another entry. */
        uint64_t most = UINT64_MAX >> (64 - 8 * file->layout.pointer_size);
        if (*index == NONE || block->count > most - sum->blocks.items[*index].count) {
            *index = sum->blocks.count;
            VEC_PUSH(sum->blocks)->address = block->address;
        }
        sum->blocks.items[*index].count += block->count;
    }
}

bool gmon_add(struct gmon *sum, const struct gmon_file *file, const char *path, struct error *error)
{
    const struct gmon_clock *clock = &file->clock;
    if (clock->rate != 0 && sum->clock.rate != 0 &&
        (clock->rate != sum->clock.rate || strcmp(clock->unit, sum->clock.unit) != 0))
        return fail(error,
                    "%s: its sampling rate (%u, in %s) differs from that of the others (%u, in "
                    "%s); report on it apart",
                    path, clock->rate, clock->unit, sum->clock.rate, sum->clock.unit);
    if (!add_histograms(sum, file, path, error))
        return false;
    if (clock->rate != 0)
        sum->clock = *clock;
    add_arcs(sum, file);
    add_blocks(sum, file);
    return true;
}

void gmon_deinit(struct gmon *sum)
{
    VEC_EACH (histogram, sum->histograms)
        free(histogram->samples);
    VEC_FREE(sum->histograms);
    VEC_FREE(sum->arcs);
    VEC_FREE(sum->blocks);
    map_deinit(&sum->arc_index);
    map_deinit(&sum->block_index);
}
