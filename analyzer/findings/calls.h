/* The time under calls of some kind, placed on the lines that make them. */
#ifndef SFPROF_FINDINGS_CALLS_H
#define SFPROF_FINDINGS_CALLS_H

#include "findings/gain.h"

struct calls {
    uint32_t *outermost; /* for each frame, the outermost such call above it or at it; or NONE */
    uint32_t *caller;    /* for each frame under one, the nearest of the user's frames above that */
    struct tally saving; /* their CPU time, less that of page faults */
    double seconds;
    struct sum place; /* the function and line that call for the most time */
    uint32_t callee;  /* what they call most */
};

#define AUTO_CALLS __attribute__((cleanup(calls_deinit))) struct calls

typedef bool function_test(const struct function *function);

/* The nearest frame of the user's own source, from this one up; or NONE. */
uint32_t users_frame(const struct profile *profile, uint32_t frame);

struct calls find_calls(const struct profile *profile, function_test *test);
void calls_deinit(struct calls *calls);

#endif
