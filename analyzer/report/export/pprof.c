/* Stacks for pprof: the Profile message of its profile.proto, gzipped. */
#include "report/report.h"
#include "report/utf8.h"

#include <math.h>
#include <string.h>
#include <zlib.h>

/* Field numbers, by message. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_DURATION = 10,
    PROFILE_PERIOD_TYPE = 11,
    PROFILE_PERIOD = 12,
    PROFILE_DEFAULT_TYPE = 14,
};
enum { TYPE_NAME = 1, TYPE_UNIT = 2 };
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE = 2, SAMPLE_LABEL = 3 };
enum { LABEL_KEY = 1, LABEL_TEXT = 2 };
enum { MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7, MAPPING_HAS_LINES = 9 };
enum { LOCATION_ID = 1, LOCATION_MAPPING = 2, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER = 2 };
enum { FUNCTION_ID = 1, FUNCTION_NAME = 2, FUNCTION_FILE = 4, FUNCTION_START_LINE = 5 };

enum { WIRE_NUMBER = 0, WIRE_BYTES = 2 };

typedef VEC(uint8_t) message;

/* Repeated fields may interleave, so each part is written when it is first needed. */
struct writer {
    const struct profile *profile;
    message whole;
    struct map strings; /* by address */
    struct map mappings;
    struct map functions;
    struct map locations;
};

static void put_varint(message *to, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *VEC_PUSH(*to) = (uint8_t)(value | 0x80);
    *VEC_PUSH(*to) = (uint8_t)value;
}

static void put_number(message *to, unsigned field, uint64_t value)
{
    put_varint(to, field << 3 | WIRE_NUMBER);
    put_varint(to, value);
}

static void put_bytes(message *to, unsigned field, const uint8_t *bytes, size_t size)
{
    put_varint(to, field << 3 | WIRE_BYTES);
    put_varint(to, size);
    for (size_t i = 0; i < size; i++)
        *VEC_PUSH(*to) = bytes[i];
}

/* Frees `part`. */
static void put_message(message *to, unsigned field, message *part)
{
    put_bytes(to, field, part->items, part->count);
    VEC_FREE(*part);
}

/* Numbers keys from 1 as they come. Gives whether this one is new. */
static bool identify(struct map *known, uint64_t a, uint64_t b, uint32_t *id)
{
    uint32_t *slot = map_slot(known, a, b);
    bool is_new = *slot == NONE;
    if (is_new)
        *slot = (uint32_t)known->count;
    *id = *slot;
    return is_new;
}

/* String 0 is the empty one. */
static uint32_t string_id(struct writer *writer, const char *name)
{
    uint32_t id = 0;
    if (name && *name && identify(&writer->strings, (uintptr_t)name, 0, &id)) {
        AUTO_FREE char *text = utf8_text(name);
        put_bytes(&writer->whole, PROFILE_STRING, (uint8_t *)text, strlen(text));
    }
    return id;
}

/* The flags keep pprof from looking for the binary to name its addresses. */
static uint32_t mapping_id(struct writer *writer, const char *module)
{
    uint32_t id = 0;
    if (*module && identify(&writer->mappings, (uintptr_t)module, 0, &id)) {
        message mapping = {0};
        put_number(&mapping, MAPPING_ID, id);
        put_number(&mapping, MAPPING_FILE, string_id(writer, module));
        for (unsigned flag = MAPPING_HAS_FUNCTIONS; flag <= MAPPING_HAS_LINES; flag++)
            put_number(&mapping, flag, true);
        put_message(&writer->whole, PROFILE_MAPPING, &mapping);
    }
    return id;
}

/* A line has no file of its own in pprof, so a function has an entry for each of its files. */
static uint32_t function_id(struct writer *writer, uint32_t index, const char *file)
{
    const struct function *function = &writer->profile->functions.items[index];
    uint32_t id;
    if (identify(&writer->functions, index, (uintptr_t)file, &id)) {
        message entry = {0};
        put_number(&entry, FUNCTION_ID, id);
        put_number(&entry, FUNCTION_NAME, string_id(writer, function->name));
        put_number(&entry, FUNCTION_FILE, string_id(writer, file));
        put_number(&entry, FUNCTION_START_LINE, file == function->file ? function->line : 0);
        put_message(&writer->whole, PROFILE_FUNCTION, &entry);
    }
    return id;
}

static uint32_t location_id(struct writer *writer, const struct frame *frame)
{
    const struct profile *profile = writer->profile;
    const struct function *function = &profile->functions.items[frame->function];
    const struct line *line = frame->line == NONE ? NULL : &profile->lines.items[frame->line];
    uint32_t id;
    if (identify(&writer->locations, frame->function, frame->line, &id)) {
        message place = {0};
        put_number(&place, LINE_FUNCTION,
                   function_id(writer, frame->function, line ? line->file : function->file));
        put_number(&place, LINE_NUMBER, line ? line->line : 0);
        message location = {0};
        put_number(&location, LOCATION_ID, id);
        put_number(&location, LOCATION_MAPPING, mapping_id(writer, function->module));
        put_message(&location, LOCATION_LINE, &place);
        put_message(&writer->whole, PROFILE_LOCATION, &location);
    }
    return id;
}

static void put_type(struct writer *writer, unsigned field, const char *name, const char *unit)
{
    message type = {0};
    put_number(&type, TYPE_NAME, string_id(writer, name));
    put_number(&type, TYPE_UNIT, string_id(writer, unit));
    put_message(&writer->whole, field, &type);
}

static uint64_t in_nanoseconds(double time)
{
    return (uint64_t)llround(time * 1e9);
}

static void put_sample(struct writer *writer, const struct frame *leaf)
{
    const struct profile *profile = writer->profile;
    message stack = {0};
    for (uint32_t at = VEC_INDEX(profile->frames, leaf); at != NONE;
         at = profile->frames.items[at].parent)
        put_varint(&stack, location_id(writer, &profile->frames.items[at]));
    message label = {0};
    put_number(&label, LABEL_KEY, string_id(writer, "program"));
    put_number(&label, LABEL_TEXT, string_id(writer, profile->programs.items[leaf->program].name));

    message sample = {0};
    put_message(&sample, SAMPLE_LOCATION, &stack);
    put_number(&sample, SAMPLE_VALUE, (uint64_t)llround(leaf->samples));
    EACH_METRIC (metric)
        put_number(&sample, SAMPLE_VALUE,
                   metrics[metric].unit == UNIT_SECONDS ? in_nanoseconds(leaf->self[metric])
                                                        : (uint64_t)llround(leaf->self[metric]));
    put_message(&sample, SAMPLE_LABEL, &label);
    put_message(&writer->whole, PROFILE_SAMPLE, &sample);
}

static void put_profile(struct writer *writer)
{
    const struct profile *profile = writer->profile;
    put_bytes(&writer->whole, PROFILE_STRING, NULL, 0);
    put_type(writer, PROFILE_SAMPLE_TYPE, "samples", "count");
    static const char *const units[] = {
        [UNIT_SECONDS] = "nanoseconds", [UNIT_BYTES] = "bytes", [UNIT_COUNT] = "count"};
    EACH_METRIC (metric)
        put_type(writer, PROFILE_SAMPLE_TYPE, metrics[metric].name, units[metrics[metric].unit]);
    put_type(writer, PROFILE_PERIOD_TYPE, "cpu", "nanoseconds");
    put_number(&writer->whole, PROFILE_DEFAULT_TYPE, string_id(writer, "cpu"));
    put_number(&writer->whole, PROFILE_PERIOD, in_nanoseconds(profile->sample_seconds));
    put_number(&writer->whole, PROFILE_DURATION, in_nanoseconds(profile->wall_seconds));
    /* pprof takes the first mapping for the main program. */
    const struct program *busiest = profile->programs.items;
    VEC_EACH (program, profile->programs)
        busiest = program->cpu_seconds > busiest->cpu_seconds ? program : busiest;
    if (busiest)
        mapping_id(writer, busiest->name);
    VEC_EACH (frame, profile->frames)
        if (figures_any(frame->self))
            put_sample(writer, frame);
}

static bool write_gzipped(const message *whole, FILE *out)
{
    enum { GZIP_WRAPPER = 16, MEMORY_LEVEL = 8 };
    z_stream stream = {.next_in = whole->items, .avail_in = whole->count};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + GZIP_WRAPPER,
                     MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        return false;
    stream.avail_out = (uInt)deflateBound(&stream, whole->count);
    AUTO_FREE uint8_t *packed = allocate(stream.avail_out, 1);
    stream.next_out = packed;
    bool ok = deflate(&stream, Z_FINISH) == Z_STREAM_END;
    fwrite(packed, 1, stream.total_out, out);
    deflateEnd(&stream);
    return ok;
}

bool report_pprof(const struct profile *profile, FILE *out, struct error *error)
{
    struct writer writer = {.profile = profile};
    put_profile(&writer);
    bool ok = write_gzipped(&writer.whole, out) ||
              fail(error, "cannot compress the pprof report: it is too large for the memory");
    VEC_FREE(writer.whole);
    map_deinit(&writer.strings);
    map_deinit(&writer.mappings);
    map_deinit(&writer.functions);
    map_deinit(&writer.locations);
    return ok;
}
