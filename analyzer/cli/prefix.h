/* Where this copy of sfprof is installed or was built. */
#ifndef SFPROF_CLI_PREFIX_H
#define SFPROF_CLI_PREFIX_H

#include "base/error.h"

#define RUNTIME_NAME "libsfprof.so"

/* The folder above this program's bin/ or libexec/. The caller frees it. NULL on failure. */
char *find_prefix(struct error *error);
/* The folder that holds the runtime, likewise. */
char *find_runtime_folder(struct error *error);

#endif
