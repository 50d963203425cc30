/* Words as a shell would read them back. */
#ifndef SFPROF_BASE_SHELL_H
#define SFPROF_BASE_SHELL_H

#include <stddef.h>

/* Joins words with spaces, quoting those that need it. The caller frees the result. */
char *shell_join(const char *const *words, size_t count);

#endif
