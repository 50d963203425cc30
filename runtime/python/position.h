/* Tells apart the places in Python code from which a thread calls, without naming them. */
#ifndef SFPROF_PYTHON_POSITION_H
#define SFPROF_PYTHON_POSITION_H

#include <stdint.h>

/* A hash of where the calling thread is in each of its Python frames. 0 if no interpreter is
 * followed, or the frames are too many. It is for the functions that the program calls, and not
 * for samples. Signals may be open. */
uint64_t python_position(void);

#endif
