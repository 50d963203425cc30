/* Where the program opens each OpenMP region. GNU gprof drops the symbol of a region's body and
 * blames the function before it, so gmon.out has the opener's address in place of the body's. */
#ifndef SFPROF_BODIES_H
#define SFPROF_BODIES_H

#include "record/loaded.h"

/* Takes no lock. The first opener of a body is kept. Both are run-time addresses. */
void bodies_note(uintptr_t body, uintptr_t opener);

/* Finds the extent of the program's bodies. One caller at a time, as for the next. */
void bodies_measure(const struct placement *program);
/* The opener of the body that holds a run-time address; outside a body, that address. */
uintptr_t bodies_leave(uintptr_t address);

#endif
