/* The calls of stdio are the unlocked ones, since there are tens of millions. */
#include "report/export/json_writer.h"

#include <math.h>

enum { DIGITS = 12, COMPACT_DIGITS = 9 };

/* A row of a list at the top, such as a function or a process, has one line to itself. */
static bool is_on_one_line(const struct json_writer *json)
{
    return json->compact || json->depth > 2;
}

static void new_line(const struct json_writer *json)
{
    putc_unlocked('\n', json->out);
    for (unsigned i = 0; i < json->depth; i++)
        putc_unlocked(' ', json->out);
}

/* Writes all that goes before a value, and gives the stream. */
static FILE *begin(struct json_writer *json, const char *key)
{
    if (json->follows)
        putc_unlocked(',', json->out);
    json->follows = true;
    if (json->depth > 0 && !is_on_one_line(json))
        new_line(json);
    if (key) {
        putc_unlocked('"', json->out);
        fputs_unlocked(key, json->out);
        fputs_unlocked(is_on_one_line(json) ? "\":" : "\": ", json->out);
    }
    return json->out;
}

void emit_open(struct json_writer *json, const char *key, char bracket)
{
    putc_unlocked(bracket, begin(json, key));
    json->depth++;
    json->follows = false;
}

void emit_close(struct json_writer *json, char bracket)
{
    bool breaks = json->follows && !is_on_one_line(json);
    json->depth--;
    if (breaks)
        new_line(json);
    json->follows = true;
    putc_unlocked(bracket, json->out);
    if (json->depth == 0)
        putc_unlocked('\n', json->out);
}

void emit_null(struct json_writer *json, const char *key)
{
    fputs_unlocked("null", begin(json, key));
}

void emit_flag(struct json_writer *json, const char *key, bool flag)
{
    fputs_unlocked(flag ? "true" : "false", begin(json, key));
}

void emit_whole(struct json_writer *json, const char *key, int64_t number)
{
    put_whole(begin(json, key), number);
}

void emit_real(struct json_writer *json, const char *key, double number)
{
    if (!isfinite(number)) {
        emit_null(json, key);
        return;
    }
    char text[32] = "0";
    if (number != 0)
        snprintf(text, sizeof text, "%.*g", json->compact ? COMPACT_DIGITS : DIGITS, number);
    fputs_unlocked(text, begin(json, key));
    /* Readers take a number with neither for an integer. */
    if (strpbrk(text, ".e") == NULL)
        fputs_unlocked(".0", json->out);
}

void emit_index(struct json_writer *json, const char *key, uint32_t index)
{
    EMIT_IF(json, key, index != NONE, index);
}

void emit_text(struct json_writer *json, const char *key, const char *text)
{
    put_text(begin(json, key), text);
}

static void put_tree(FILE *out, json_t *tree)
{
    json_dumpf(tree ? tree : json_null(), out,
               JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(DIGITS));
    json_decref(tree);
}

void emit_tree(struct json_writer *json, const char *key, json_t *tree)
{
    put_tree(begin(json, key), tree);
}

void put_whole(FILE *out, int64_t number)
{
    char digits[20];
    size_t count = 0;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    if (number < 0)
        putc_unlocked('-', out);
    do
        digits[count++] = (char)('0' + rest % 10);
    while ((rest /= 10) > 0);
    while (count > 0)
        putc_unlocked(digits[--count], out);
}

static bool needs_no_escape(const char *text)
{
    while (*text >= ' ' && *text <= '~' && *text != '"' && *text != '\\')
        text++;
    return *text == '\0';
}

void put_text(FILE *out, const char *text)
{
    if (text == NULL || !needs_no_escape(text)) {
        put_tree(out, json_text(text));
        return;
    }
    putc_unlocked('"', out);
    fputs_unlocked(text, out);
    putc_unlocked('"', out);
}
