/* The names of Python frames. The process files hold them, so they are never stored apart. */
#ifndef SFPROF_NAMES_PYTHON_H
#define SFPROF_NAMES_PYTHON_H

#include "names/names.h"
#include "recording/recording.h"

/* The one row of all the functions that carry out an import. */
#define PYTHON_IMPORT "<import>"

/* Adds the site at an offset of one of the recording's Python modules. */
void names_add_python(struct names *names, const struct recording *recording, uint64_t offset);

#endif
