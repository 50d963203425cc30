/* What a command tells of a program: whether it only starts others, and which script it runs. */
#ifndef SFPROF_MODEL_PROGRAMS_H
#define SFPROF_MODEL_PROGRAMS_H

#include <stdbool.h>
#include <stdint.h>

/* These take a base name. */
bool is_shell(const char *name);
/* Such as env or time. */
bool is_wrapper(const char *name);
/* Any of them: shells, wrappers, MPI's launchers, make... */
bool is_launcher(const char *name);

/* The script or module that an interpreter of Python was given, as typed. NULL for -c, standard
 * input and any other executable. */
const char *python_script(const char *executable, const char *const *arguments, uint32_t count);

#endif
