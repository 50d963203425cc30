/* Running a command as if it had been run directly: its streams, the signals sent
 * to it and its way of ending all pass through. */
#ifndef SFPROF_CLI_CHILD_H
#define SFPROF_CLI_CHILD_H

#include "base/error.h"

#include <stdint.h>

struct ending {
    int wait_status;
    uint64_t cpu_ns; /* of the command and all that it waited for */
};

/* Runs a command to its end. This process gives up its descriptors but standard error, and
 * returns with its signals blocked. If the command cannot start, the status is the shell's 126 or
 * 127. */
bool child_run(char **words, struct ending *ending, struct error *error);

/* The status as a shell gives it. */
int ending_status(const struct ending *ending);
/* Dies of the signal that killed the command, or else gives its exit status. */
int ending_repeat(const struct ending *ending);

#endif
