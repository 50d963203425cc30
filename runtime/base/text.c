#include "base/text.h"

#include <stdarg.h>
#include <unistd.h>

size_t text_length(const char *text)
{
    size_t length = 0;
    while (text[length])
        length++;
    return length;
}

const char *text_after(const char *text, const char *prefix)
{
    for (; *prefix; prefix++, text++)
        if (*text != *prefix)
            return NULL;
    return text;
}

bool text_equal(const char *a, const char *b)
{
    const char *rest = text_after(a, b);
    return rest && !*rest;
}

const char *text_find(const char *text, const char *part)
{
    for (; *text; text++) {
        const char *rest = text_after(text, part);
        if (rest)
            return rest;
    }
    return NULL;
}

int64_t text_number(const char **text)
{
    const char *at = *text;
    while (*at == ' ' || *at == '\t')
        at++;
    bool negative = *at == '-';
    at += negative;
    bool hex = text_after(at, "0x");
    uint64_t value = 0;
    for (at += hex ? 2 : 0;; at++) {
        if (*at >= '0' && *at <= '9')
            value = value * (hex ? 16 : 10) + (*at - '0');
        else if (hex && *at >= 'a' && *at <= 'f')
            value = value * 16 + (*at - 'a' + 10);
        else
            break;
    }
    *text = at;
    return (int64_t)(negative ? -value : value);
}

int64_t text_value(const char *text, const char *key)
{
    const char *value = text_find(text, key);
    return value ? text_number(&value) : 0;
}

const char *text_stat_field(const char *stat, unsigned field)
{
    /* The second field is a name in parentheses, which may hold anything. */
    const char *at = "";
    for (; *stat; stat++)
        if (*stat == ')')
            at = stat;
    for (unsigned passed = 2; *at && passed < field; at++)
        passed += *at == ' ';
    return at;
}

/* Writes backwards from `end`, and returns the start. */
static const char *digits(char *end, unsigned long value, unsigned base)
{
    *--end = '\0';
    do
        *--end = "0123456789abcdef"[value % base];
    while (value /= base);
    return end;
}

bool text_format(char *buffer, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t length = 0;
    for (; *format; format++) {
        char small[24] = {*format};
        const char *piece = small;
        if (*format == '%' && *++format == 's')
            piece = va_arg(arguments, const char *);
        else if (small[0] == '%')
            piece =
                digits(small + sizeof small, va_arg(arguments, long), *++format == 'x' ? 16 : 10);
        for (; *piece; piece++, length++)
            if (length < size)
                buffer[length] = *piece;
    }
    va_end(arguments);
    buffer[length < size ? length : size - 1] = '\0';
    return length < size;
}

const char *text_variable(const char *name)
{
    for (char **entry = environ; entry && *entry; entry++) {
        const char *rest = text_after(*entry, name);
        if (rest && *rest == '=')
            return rest[1] ? rest + 1 : NULL;
    }
    return NULL;
}
