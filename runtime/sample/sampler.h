/* Samples each thread's stack as it uses CPU time. */
#ifndef SFPROF_SAMPLER_H
#define SFPROF_SAMPLER_H

#include "sample/thread.h"

/* glibc keeps this real-time signal for setuid() in threaded programs. Through
 * glibc, a program can neither block it, wait for it nor change its handler; and
 * debuggers pass it in silence. We hand glibc's own uses on. */
#define SAMPLE_SIGNAL 33
#define SAMPLE_SIGNAL_BIT (UINT64_C(1) << (SAMPLE_SIGNAL - 1))

/* Installs the handler, or puts it back: glibc installs its own with the first thread. */
void sampler_take_signal(void);

/* The mean CPU time between samples. */
int64_t sampler_period_ns(void);

/* Called by the thread itself. */
void sampler_start(struct thread *thread);
void sampler_stop(struct thread *thread);

#endif
