/* Pieces of the text reports. */
#ifndef SFPROF_REPORT_TEXT_H
#define SFPROF_REPORT_TEXT_H

#include "model/profile.h"

#include <stdio.h>

/* Less would print as 0.00. */
#define LEAST_PRINTED_SECONDS 0.005

/* A figure as text, short enough to pass by value. */
struct figure {
    char text[32];
};

/* 0 when the whole is. */
double percent(double part, double whole);
/* Two decimals, or nothing for 0. */
struct figure seconds_or_blank(double time);
struct figure count_or_blank(uint64_t count);
/* "12.3 MB" */
struct figure size_text(uint64_t bytes);
/* In the metric's unit, or nothing for 0. */
struct figure metric_text(enum metric metric, double value);
const char *plural(uint64_t count);

/* A control character would break a row, or command the terminal. */
static inline char visible(char byte)
{
    return (char)((unsigned char)byte < ' ' || byte == 0x7f ? ' ' : byte);
}

/* Prints users' text on one line, with control characters as spaces; and only so many columns of
 * it, if `width` is not 0. */
void print_text(FILE *out, const char *text, size_t width);
/* The name, with a library's in brackets. */
void print_function(FILE *out, const struct profile *profile, uint32_t function);
/* "fd.c:31  fd_kernel" */
void print_place(FILE *out, const struct profile *profile, uint32_t function, const char *file,
                 uint32_t line);
/* The same, where `line` is an index into the profile's lines, or NONE. */
void print_line(FILE *out, const struct profile *profile, uint32_t function, uint32_t line);
/* Prints a paragraph within 100 columns; its later lines are indented. */
void print_wrapped(FILE *out, const char *text, int indent);

/* The first `limit` of the hottest programs and libraries, or lines. */
void print_modules(FILE *out, const struct profile *profile, uint32_t limit);
void print_hot_lines(FILE *out, const struct profile *profile, uint32_t limit);

#endif
