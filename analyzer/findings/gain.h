/* From the time that advice would take out of some code to the elapsed time that it could save.
 * docs/findings.md describes the bound. */
#ifndef SFPROF_FINDINGS_GAIN_H
#define SFPROF_FINDINGS_GAIN_H

#include "base/tally.h"
#include "model/profile.h"

#define AUTO_TALLY __attribute__((cleanup(tally_deinit))) struct tally

/* A saving is a tally of seconds whose groups are these. Each says what its items are. */
enum saved {
    SAVED_IN_FRAME,    /* CPU time of a frame */
    SAVED_IN_FUNCTION, /* CPU time of a function's own code */
    SAVED_IN_PROCESS,  /* CPU time of a process's main thread */
    SAVED_WAITING,     /* blocked time of a process */
    SAVED_SPINNING,    /* CPU time of a program's idle threads */
    SAVED_BY_SHARING,  /* time of a program whose work moves to other threads */
    SAVED_AROUND,      /* elapsed time of the Flow or run that a process is in */
};

double elapsed_gain(const struct profile *profile, const struct tally *saving);

/* The part of some of a function's time that better instructions could save, by the roofline. */
double above_roofline(const struct profile *profile, uint32_t function, double time);

/* A program's process with most CPU time, or NULL. */
const struct process *busiest_process(const struct profile *profile, uint32_t program);
/* How many threads of other recorded processes ran or queued during its life, on average. */
double threads_beside(const struct profile *profile, const struct process *process);

#endif
