/* The loops that are timed for the ceilings, for each width of instruction. */
#ifndef SFPROF_ROOFLINE_LOADS_H
#define SFPROF_ROOFLINE_LOADS_H

#include "model/roofline.h"

/* The instructions in one turn of arithmetic or of accesses. */
enum { LOAD_OPERATIONS = 24 };
/* A triad's arrays are aligned to this many floats, and their length is a multiple of it. */
enum { TRIAD_GRAIN = 64 };

/* How many of the widths this processor has. */
uint32_t load_widths(void);

/* Independent multiply-adds; `mixed` makes half of them additions, for which some processors have
 * further units. Gives the flops that each instruction does on one value, on average. */
double load_arithmetic(uint32_t width, bool mixed, uint64_t turns);

/* Two loads of a float and a store, in turn, on the first cache; or, if `mixed`, loads of a float
 * and of two integers, which may have further ports. */
void load_accesses(bool mixed, uint64_t turns);

/* a = b + s * c, with vectors. */
void load_triad(uint32_t width, float *a, const float *b, const float *c, size_t length);

#endif
