/* The watcher counts against `ulimit -u` and a cgroup's pids.max, as any thread does. */
#ifndef SFPROF_TASKS_H
#define SFPROF_TASKS_H

#include <stdbool.h>

/* Whether the program may soon need every task that it is allowed. Limits that are far off are
 * looked at only by a `thorough` check. One caller at a time. */
bool tasks_are_scarce(bool thorough);

#endif
