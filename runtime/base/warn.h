/* The one line that the runtime may add to a program's standard error. */
#ifndef SFPROF_WARN_H
#define SFPROF_WARN_H

/* Notes which file standard error is, so that we never write to a file of data
 * that has taken its descriptor. */
void warn_init(void);

/* Says "sfprof: cannot ACTION PATH: CAUSE", once in a process. `error` is -errno. */
void warn(const char *action, const char *path, long error);

/* Says what the watcher, which has no standard error, could not. */
void warn_flush(void);

#endif
