/* Strings, without libc. */
#ifndef SFPROF_TEXT_H
#define SFPROF_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PATH_BYTES 4096

size_t text_length(const char *text);
bool text_equal(const char *a, const char *b);
/* What follows `prefix` in `text`, or NULL if it does not start so. */
const char *text_after(const char *text, const char *prefix);
/* What follows the first `part` in `text`, or NULL. */
const char *text_find(const char *text, const char *part);

/* Reads a decimal or 0x number after any blanks, and moves `*text` past it. */
int64_t text_number(const char **text);
/* The number after `key`, or 0. */
int64_t text_value(const char *text, const char *key);
/* A field of /proc/PID/stat from the third on, numbered as in proc(5), or "". */
const char *text_stat_field(const char *stat, unsigned field);

/* Knows %s, and %ld and %lx for longs. Returns false if it had to cut the result. */
bool text_format(char *buffer, size_t size, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The value of an environment variable, or NULL if it is unset or empty. */
const char *text_variable(const char *name);

#endif
