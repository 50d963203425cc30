/* Says in the file which process this is. Call with signals blocked. */
#ifndef SFPROF_FACTS_H
#define SFPROF_FACTS_H

#include <stdbool.h>

/* Reads the environment, once. Forked children keep what it found. */
void facts_init(void);

/* The host's name, fit to be part of a file's. */
const char *facts_host_for_files(void);

/* Fills the header's fixed fields, and writes the FACTS chunk. */
bool facts_write(const char *program, bool forked);

/* One that is learnt later. */
void facts_add(const char *key, const char *value);

#endif
