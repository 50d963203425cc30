#include "report/page/columns.h"

#include "base/json.h"

/* There are millions of these, and fprintf would take most of the page's time. */
void put_number(FILE *out, double value)
{
    char digits[20];
    size_t count = 0;
    uint64_t rest = (uint64_t)fmin(fabs(value) + 0.5, 1e19);
    if (value < 0 && rest > 0)
        putc_unlocked('-', out);
    do
        digits[count++] = (char)('0' + rest % 10);
    while ((rest /= 10) > 0);
    while (count > 0)
        putc_unlocked(digits[--count], out);
}

void put_index(FILE *out, uint32_t index)
{
    if (index == NONE)
        fputs("null", out);
    else
        put_number(out, index);
}

void put_text(FILE *out, const char *text)
{
    put_json(out, json_text(text));
}

void put_json(FILE *out, json_t *value)
{
    json_dumpf(allocated(value), out, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(9));
    json_decref(value);
}

void put_seconds(FILE *out, double time)
{
    put_number(out, microseconds(time));
}
