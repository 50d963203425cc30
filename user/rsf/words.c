/* key=value words, as headers and command lines both hold them. */
#include "internal.h"

#include <ctype.h>
#include <float.h>
#include <limits.h>

void rsf_add_word(struct rsf_word **words, const char *text, size_t length)
{
    if (!memchr(text, '=', length))
        return;
    struct rsf_word *word = sf_alloc(1, sizeof *word + length + 1);
    memcpy(word->text, text, length);
    word->text[length] = '\0';
    word->older = *words;
    *words = word;
}

void rsf_add_text(struct rsf_word **words, const char *text)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
        text += strlen(byte_order_mark);

    while (*text) {
        /* Double quotes hold spaces, but not past the end of the line. */
        const char *end = text;
        for (bool quoted = false; *end && *end != '\n' && *end != '\r'; end++) {
            quoted ^= *end == '"';
            if (!quoted && isspace((unsigned char)*end))
                break;
        }
        rsf_add_word(words, text, end - text);
        text = *end ? end + 1 : end;
    }
}

void rsf_free_words(struct rsf_word *words)
{
    while (words) {
        struct rsf_word *older = words->older;
        free(words);
        words = older;
    }
}

char *rsf_string(const struct rsf_word *words, const char *key)
{
    size_t length = strlen(key);
    for (; words; words = words->older) {
        if (strncmp(words->text, key, length) != 0 || words->text[length] != '=')
            continue;
        const char *value = words->text + length + 1;
        const char *close = strrchr(value, '"');
        if (*value == '"' && close > value)
            return rsf_format("%.*s", (int)(close - value - 1), value + 1);
        return rsf_format("%s", value);
    }
    return NULL;
}

static bool read_number(const struct rsf_word *words, const char *where, const char *key,
                        bool whole, double *number)
{
    char *text = rsf_string(words, key);
    if (!text)
        return false;
    char *end;
    *number = strtod(text, &end);
    bool fits = fabs(*number) <= (whole ? (double)INT_MAX : FLT_MAX);
    if (end == text || *end || !fits || (whole && *number != floor(*number)))
        sf_error("%s: %s=%s is not a %s", where, key, text,
                 whole ? "whole number below 2^31" : "number such as 1.5");
    free(text);
    return true;
}

bool rsf_int(const struct rsf_word *words, const char *where, const char *key, int *value)
{
    double number;
    if (!read_number(words, where, key, true, &number))
        return false;
    *value = (int)number;
    return true;
}

bool rsf_float(const struct rsf_word *words, const char *where, const char *key, float *value)
{
    double number;
    if (!read_number(words, where, key, false, &number))
        return false;
    *value = (float)number;
    return true;
}
