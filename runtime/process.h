/* The life of a recording. Any of these may be called from a signal handler. */
#ifndef SFPROF_PROCESS_H
#define SFPROF_PROCESS_H

#include <stdbool.h>
#include <stdint.h>

/* Starts recording, if this process has not tried yet: in a forked child too.
 * Returns whether it is recording. */
bool process_start(void);
/* The same, where the caller knows that it is a forked child. */
void process_start_child(void);

/* Whether the caller is the process that is recording, and no vfork child of it. */
bool process_is_recording(void);
/* The same without a system call, so it is also true in a child of vfork. */
bool process_is_started(void);

/* The hook comes here with the calls that it could not count itself. */
void process_count_call(uintptr_t from, uintptr_t to);

void process_set_paused(bool paused);

/* Brings the file up to date: with true before an exec, and with false after one that fails. */
void process_set_replaced(bool replaced);
/* Writes gmon.out, if this is a -pg program run by hand. */
void process_write_gmon(void);
void process_finish(void);

#endif
