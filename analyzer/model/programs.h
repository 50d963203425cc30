/* Programs that only start others, by their base names. */
#ifndef SFPROF_MODEL_PROGRAMS_H
#define SFPROF_MODEL_PROGRAMS_H

#include <stdbool.h>

bool is_shell(const char *name);
/* Such as env or time. */
bool is_wrapper(const char *name);
/* Any of them: shells, wrappers, MPI's launchers, make... */
bool is_launcher(const char *name);

#endif
