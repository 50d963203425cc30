/* Charges a thread's blocked time to the stack that blocked.
 *
 * The kernel's clocks say how much there was: wall time, less time on a core and
 * in the queue for one. A look from outside, which does not wake the thread,
 * says where. One caller at a time, with signals blocked. */
#ifndef SFPROF_WAITS_H
#define SFPROF_WAITS_H

#include "sample/thread.h"

/* `period_ns` is the usual time between looks. Only a `thorough` look is sure to bring the file up
 * to date. Returns whether the thread was seen to start or stop waiting, or has waited unseen. */
bool waits_look(struct thread *thread, struct unwinder *unwinder, int64_t period_ns, bool thorough);
/* After the last look. Brief waits that no look saw since the last one that was seen are charged to
 * that one, as there will be no next. */
void waits_finish(struct thread *thread, int64_t period_ns);

#endif
