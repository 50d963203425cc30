/* Undoes what a sample does to a system call.
 *
 * Linux before 5.9 raises a CPU timer's signal at the tick itself, even while the thread is in
 * the kernel. A call that then goes to sleep fails with EINTR or comes back short, and before 4.19
 * a fork starts again. Later kernels wait until the thread returns to user mode. */
#ifndef SFPROF_RESTART_H
#define SFPROF_RESTART_H

#include "base/peek.h"

/* Makes an interrupted call go on when the handler returns, unless one of the program's own
 * signals has interrupted it too. */
void context_restart_call(struct peeker *peeker, ucontext_t *context);

/* Whether the kernel gave up on a fork to deliver the signal, and will begin it again. */
bool context_repeats_fork(const ucontext_t *context);

#endif
