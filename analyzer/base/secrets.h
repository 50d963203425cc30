/* Masks passwords and tokens in command lines, since reports are passed on. docs/reports.md lists
 * what counts as one. The caller frees the results. */
#ifndef SFPROF_BASE_SECRETS_H
#define SFPROF_BASE_SECRETS_H

#include <stddef.h>

/* Shell text, unchanged but for the words that hold secrets. */
char *mask_command(const char *text);
/* As shell_join(). */
char *mask_arguments(const char *const *words, size_t count);

#endif
