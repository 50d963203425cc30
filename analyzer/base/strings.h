/* A pool that holds each string once, so that equal strings have one address
 * and can be compared and hashed by it. It starts zeroed. */
#ifndef SFPROF_BASE_STRINGS_H
#define SFPROF_BASE_STRINGS_H

#include "base/map.h"
#include "base/memory.h"

#include <stdarg.h>
#include <stdbool.h>

struct strings {
    struct map index;
    VEC(char *) all;
};

/* The pool's copy, which lives as long as the pool. NULL gives NULL. */
const char *intern(struct strings *pool, const char *text);
const char *intern_span(struct strings *pool, const char *text, size_t length);
const char *intern_format(struct strings *pool, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
const char *intern_vformat(struct strings *pool, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
void strings_deinit(struct strings *pool);

/* A growing text. It starts zeroed, and `items` ends with a NUL after any append. */
typedef VEC(char) chars;
void chars_append(chars *text, const char *more, size_t length);

bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);
/* Whether the text starts with any of a NULL-terminated list. */
bool starts_with_any(const char *text, const char *const *prefixes);
/* The length of a text that fits in `width` bytes, or else of the part that fits beside "...". */
size_t cut_length(const char *text, size_t width);
/* The part of a path after its last slash. */
const char *base_name(const char *path);

#endif
