/* Keeps the kernel's figures in the header up to date. Call with signals blocked. */
#ifndef SFPROF_TOTALS_H
#define SFPROF_TOTALS_H

#include <stdbool.h>
#include <stdint.h>

void totals_start(bool paused);

/* The time since the process began to record. */
int64_t totals_age_ns(void);

/* The times. It opens no file. */
void totals_refresh(void);
/* The same, unless that was done lately. */
void totals_refresh_if_stale(void);
/* Peak memory, and bytes read and written. One caller at a time. */
void totals_refresh_from_proc(void);

void totals_set_paused(bool paused);

#endif
