/* CUDA's part in the host's stacks. */
#ifndef SFPROF_ASSEMBLE_DEVICES_H
#define SFPROF_ASSEMBLE_DEVICES_H

#include "assemble/stacks.h"

/* Whether a function runs inside a call of CUDA, and so has no row of its own. If so, this gives
 * the stack's time to that call, to MARK_DEVICE_WAIT under it, or to the profiler. */
bool folds_into_cuda(struct catalog *catalog, struct stack *stack, struct code_site code_site);

#endif
