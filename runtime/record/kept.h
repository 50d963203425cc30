/* Keeps the user's programs and libraries with the recording, so that their names can still be
 * found if the job is killed and they are rebuilt. */
#ifndef SFPROF_KEPT_H
#define SFPROF_KEPT_H

#include "record/loaded.h"

/* Whether a path is in one of the system's folders. */
bool is_the_systems(const char *path);

/* Copies the file into `folder`, unless that build is there. One caller at a time. */
void kept_add(const char *folder, const struct loaded *loaded);

#endif
