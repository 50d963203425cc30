/* What a command would take on another number of threads. */
#ifndef SFPROF_PLAN_SCALING_H
#define SFPROF_PLAN_SCALING_H

#include "plan/schedule.h"

enum scaling {
    SCALING_NONE, /* it does not use threads */
    SCALING_SERIAL_SHARE,
    SCALING_TRIALS,
};

enum scaling scaling_of(const struct build_step *step);
/* Its times and memory. The task needs no others yet. */
struct task task_on_threads(const struct build_step *step, uint32_t threads);

#endif
