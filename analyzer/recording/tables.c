/* Numbers are folded seven bits to a byte, lowest first, with the top bit set in all but the last.
 */
#include "recording/tables.h"

#include "base/clock.h"

#include <stdbool.h>

/* The forms of a sample, which share a byte with its metric. */
enum {
    IN_NANOSECONDS = 1 << 5,
    VERBATIM = 1 << 6, /* its value or count is not a whole number */
    TIMED = 1 << 7,
    METRIC_BITS = IN_NANOSECONDS - 1,
};
_Static_assert(ALL_METRICS <= METRIC_BITS + 1, "a metric must fit below the forms");

enum { MOST_NUMBER_BYTES = 10, MOST_ROW_BYTES = 4 * MOST_NUMBER_BYTES };

void tables_clear(struct tables *tables)
{
    tables->nodes.count = tables->samples.count = tables->counts.count = 0;
}

void tables_deinit(struct tables *tables)
{
    VEC_FREE(tables->nodes);
    VEC_FREE(tables->samples);
    VEC_FREE(tables->counts);
}

static inline void put_number(uint8_t **at, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *(*at)++ = (uint8_t)(number | 0x80);
    *(*at)++ = (uint8_t)number;
}

static inline uint64_t get_number(const uint8_t **at)
{
    uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *(*at)++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
}

#define PUT_VERBATIM(at, field) (*(at) = mempcpy(*(at), &(field), sizeof(field)))
#define GET_VERBATIM(at, field) (memcpy(&(field), *(at), sizeof(field)), *(at) += sizeof(field))

/* The nearest whole number, or 0 for one that is out of range. */
static inline uint64_t whole(double number)
{
    return number > 0 && number < 0x1p52 ? (uint64_t)(int64_t)(number + 0.5) : 0;
}

static void put_sample(uint8_t **at, const struct sample *sample)
{
    bool is_time = metrics[sample->metric].unit == UNIT_SECONDS;
    uint64_t value = whole(is_time ? sample->value * 1e9 : sample->value);
    uint64_t count = whole(sample->count);
    bool exact = (is_time ? seconds(value) : (double)value) == sample->value &&
                 (double)count == sample->count;
    bool timed = sample->start != 0 || sample->end != -1;
    *(*at)++ = (uint8_t)(sample->metric | (is_time ? IN_NANOSECONDS : 0) | (exact ? 0 : VERBATIM) |
                         (timed ? TIMED : 0));
    put_number(at, (uint32_t)(sample->node + 1));
    if (exact) {
        put_number(at, value);
        put_number(at, count);
    } else {
        PUT_VERBATIM(at, sample->value);
        PUT_VERBATIM(at, sample->count);
    }
    if (timed) {
        PUT_VERBATIM(at, sample->start);
        PUT_VERBATIM(at, sample->end);
    }
}

static void get_sample(const uint8_t **at, struct sample *sample)
{
    uint8_t form = *(*at)++;
    *sample = (struct sample){
        .node = (uint32_t)get_number(at) - 1, .metric = form & METRIC_BITS, .end = -1};
    if (form & VERBATIM) {
        GET_VERBATIM(at, sample->value);
        GET_VERBATIM(at, sample->count);
    } else {
        uint64_t value = get_number(at);
        sample->value = form & IN_NANOSECONDS ? seconds(value) : (double)value;
        sample->count = (double)get_number(at);
    }
    if (form & TIMED) {
        GET_VERBATIM(at, sample->start);
        GET_VERBATIM(at, sample->end);
    }
}

uint8_t *tables_fold(const struct tables *tables)
{
    size_t rows = (size_t)tables->nodes.count + tables->samples.count + tables->counts.count;
    AUTO_FREE uint8_t *room = allocated(malloc((rows + 1) * MOST_ROW_BYTES));
    uint8_t *at = room;
    put_number(&at, tables->nodes.count);
    put_number(&at, tables->samples.count);
    put_number(&at, tables->counts.count);
    uint32_t thread = 0;
    VEC_EACH (node, tables->nodes) {
        uint64_t back = node->parent == NONE ? 0 : VEC_INDEX(tables->nodes, node) - node->parent;
        put_number(&at, node->branch);
        put_number(&at, 2 * back + (node->thread != thread));
        if (node->thread != thread)
            put_number(&at, thread = node->thread);
    }
    VEC_EACH (sample, tables->samples)
        put_sample(&at, sample);
    VEC_EACH (count, tables->counts) {
        put_number(&at, count->pair);
        put_number(&at, count->calls);
    }
    return memcpy(allocated(malloc((size_t)(at - room))), room, (size_t)(at - room));
}

/* Leaves the items unset. */
#define SET_COUNT(vec, wanted)                                                                     \
    do {                                                                                           \
        (vec).count = (uint32_t)(wanted);                                                          \
        if ((vec).count > (vec).capacity)                                                          \
            VEC_FIT(vec, 0);                                                                       \
    } while (0)

void tables_unfold(struct tables *tables, const uint8_t *folded)
{
    tables_clear(tables);
    if (folded == NULL)
        return;
    const uint8_t *at = folded;
    SET_COUNT(tables->nodes, get_number(&at));
    SET_COUNT(tables->samples, get_number(&at));
    SET_COUNT(tables->counts, get_number(&at));
    uint32_t thread = 0;
    VEC_EACH (node, tables->nodes) {
        node->branch = (uint32_t)get_number(&at);
        uint64_t link = get_number(&at);
        node->parent = link < 2 ? NONE : VEC_INDEX(tables->nodes, node) - (uint32_t)(link / 2);
        node->thread = thread = link % 2 ? (uint32_t)get_number(&at) : thread;
    }
    VEC_EACH (sample, tables->samples)
        get_sample(&at, sample);
    VEC_EACH (count, tables->counts) {
        count->pair = (uint32_t)get_number(&at);
        count->calls = get_number(&at);
    }
}
