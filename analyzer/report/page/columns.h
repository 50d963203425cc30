/* Long lists as JSON objects with an array for each field, written as they are read. They pack
 * better than a list of objects, and need no tree in memory. */
#ifndef SFPROF_REPORT_PAGE_COLUMNS_H
#define SFPROF_REPORT_PAGE_COLUMNS_H

#include "report/export/json_writer.h"

#include <math.h>

static inline double microseconds(double time)
{
    return round(time * 1e6);
}

/* These write one value, as put_text() does. */

/* Rounded to a whole one. */
static inline void put_number(FILE *out, double value)
{
    put_whole(out, llround(value));
}

/* As microseconds. data.js converts back the fields whose names end in "seconds". */
static inline void put_seconds(FILE *out, double time)
{
    put_number(out, microseconds(time));
}

static inline void put_index(FILE *out, uint32_t index)
{
    if (index == NONE)
        fputs("null", out);
    else
        put_whole(out, index);
}

static inline double step_to(double *last, double value)
{
    double step = value - *last;
    *last = value;
    return step;
}

/* Opens a member of an object, after another one. Its columns follow, and then a '}'. */
static inline void begin_table(FILE *out, const char *name, uint32_t rows)
{
    fprintf(out, ",\"%s\":{\"length\":%u", name, rows);
}

/* Writes the expression `value`, for each `item` of a vector. */
#define COLUMN(out, name, vec, put, value)                                                         \
    do {                                                                                           \
        fputs(",\"" name "\":[", out);                                                             \
        VEC_EACH (item, vec) {                                                                     \
            if (item != (vec).items)                                                               \
                putc_unlocked(',', out);                                                           \
            put(out, value);                                                                       \
        }                                                                                          \
        putc_unlocked(']', out);                                                                   \
    } while (0)

/* The same for whole numbers that mostly rise, as the difference of each from the one before. Such
 * a column's name starts with '+'. */
#define RISING(out, name, vec, value)                                                              \
    do {                                                                                           \
        double last = 0;                                                                           \
        COLUMN(out, "+" name, vec, put_number, step_to(&last, value));                             \
    } while (0)

/* The same for a field of the items, under its own name. */
#define FIELD(out, vec, put, field) COLUMN(out, #field, vec, put, item->field)

#endif
