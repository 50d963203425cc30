#include "base/strings.h"

#include <stdio.h>
#include <string.h>

static uint64_t hash_text(const char *text, size_t length)
{
    uint64_t hash = length;
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= length; at += sizeof word) {
        memcpy(&word, text + at, sizeof word);
        hash = (hash ^ hash >> 29 ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    }
    for (; at < length; at++)
        hash = (hash ^ hash >> 29 ^ (uint8_t)text[at]) * UINT64_C(0x9e3779b97f4a7c15);
    return hash;
}

const char *intern_span(struct strings *pool, const char *text, size_t length)
{
    length = strnlen(text, length);
    uint64_t hash = hash_text(text, length);
    for (uint64_t collisions = 0;; collisions++) {
        uint32_t *slot = map_slot(&pool->index, hash, collisions);
        if (*slot == NONE) {
            *slot = pool->all.count;
            return *VEC_PUSH(pool->all) = allocated(strndup(text, length));
        }
        const char *held = pool->all.items[*slot];
        if (strncmp(held, text, length) == 0 && held[length] == '\0')
            return held;
    }
}

const char *intern(struct strings *pool, const char *text)
{
    return text ? intern_span(pool, text, SIZE_MAX) : NULL;
}

const char *intern_vformat(struct strings *pool, const char *format, va_list arguments)
{
    AUTO_FREE char *text = NULL;
    return intern(pool, allocated(vasprintf(&text, format, arguments) < 0 ? NULL : text));
}

const char *intern_format(struct strings *pool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = intern_vformat(pool, format, arguments);
    va_end(arguments);
    return text;
}

void strings_deinit(struct strings *pool)
{
    VEC_EACH (text, pool->all)
        free(*text);
    VEC_FREE(pool->all);
    map_deinit(&pool->index);
}

void chars_append(chars *text, const char *more, size_t length)
{
    if (text->count + length >= text->capacity)
        VEC_FIT(*text, text->count + length + 64);
    memcpy(text->items + text->count, more, length);
    text->count += (uint32_t)length;
    text->items[text->count] = '\0';
}

bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    size_t tail = strlen(suffix);
    return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

bool starts_with_any(const char *text, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if ((**prefixes == *text || !**prefixes) && starts_with(text, *prefixes))
            return true;
    return false;
}

const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

size_t cut_length(const char *text, size_t width)
{
    size_t length = strlen(text);
    if (width > 3 && length > width)
        for (length = width - 3; length > 0 && (text[length] & 0xc0) == 0x80;)
            length--; /* not inside a UTF-8 character */
    return length;
}
