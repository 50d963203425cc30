/* Where the file is copied, a signal that ends the process would lose all since the last copy. So
 * a handler stands in for the default action: it makes a last copy, and then dies of the signal.
 * interpose/signals.c hides it from the program. */
#ifndef SFPROF_FATAL_H
#define SFPROF_FATAL_H

#include <stdbool.h>

/* From now on, in forked children too. `on_death` runs with all signals blocked. */
void fatal_signals_catch(void (*on_death)(void));

/* Puts the handler back, if the signal is one of those caught and has its default action. */
void fatal_signal_recatch(int number);

bool fatal_is_handler(const void *handler);

#endif
