/* A thread that samples waits, refreshes the header and copies the file.
 *
 * It is no pthread, so glibc keeps its single-threaded fast paths and does not
 * wait for it at the end. It takes no signals, has descriptors of its own, and
 * must never touch thread storage. Call with signals blocked. */
#ifndef SFPROF_WATCHER_H
#define SFPROF_WATCHER_H

#include "format.h"

#include <stdbool.h>

/* Forgets any watcher of a parent process, and starts one if there is work for it. */
void watcher_start(bool sample_waits);

/* Between these two the process has no watcher. They nest. */
void watcher_suspend(void);
void watcher_resume(void);

/* Does a whole round now, in the calling thread. After the `last`, the file stays as it is, unless
 * that came before an exec, which may fail. */
void watcher_flush(enum sfp_state state, bool last);

#endif
