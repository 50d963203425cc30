/* Errors are returned, and only main prints them. */
#ifndef SFPROF_BASE_ERROR_H
#define SFPROF_BASE_ERROR_H

#include <stdbool.h>

/* One line that names the file, the cause and the remedy. */
struct error {
    char message[2048];
};

void error_set(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Sets the message and gives false, for `return fail(error, ...)`. */
#define fail(...) (error_set(__VA_ARGS__), false)

#endif
