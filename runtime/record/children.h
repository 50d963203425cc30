/* Notes the programs that a process starts and what its children cost, so that one which is not
 * recorded can still be named. Signals may be open. */
#ifndef SFPROF_CHILDREN_H
#define SFPROF_CHILDREN_H

#include "base/sys.h"

/* Called once, while the environment is as it came. */
void children_init(void);
/* Forgets all children. */
void children_start(void);

/* The process is about to become another program. */
void children_note_exec(const char *program, char *const *variables);

/* A child runs a program. `key` is its pid, or for a shell command any address. This only writes
 * to memory, so a child of vfork may call it. */
void children_note_start(uintptr_t key, const char *program, char *const *variables);

/* A new key of 0 forgets the child. */
void children_change_key(uintptr_t key, uintptr_t new_key);

/* The CPU time of all children that have ended. Read it before waiting for one. */
int64_t children_cpu_ns(void);
/* The wait has returned. */
void children_note_end(uintptr_t key, int64_t cpu_before_ns);

#endif
