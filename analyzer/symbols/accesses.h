/* The addresses that code touches, as formulas of its registers. */
#ifndef SFPROF_SYMBOLS_ACCESSES_H
#define SFPROF_SYMBOLS_ACCESSES_H

#include "symbols/disassembly.h"

/* For the innermost loop from `first` to `last`. */
struct walk find_walk(const struct step *first, const struct step *last);

/* The address of a store that runs just before or after `step`, within the given bounds, in terms
 * of the registers as they are at `step`. Stores to the stack do not count. */
struct formula store_beside(const struct step *first, const struct step *last,
                            const struct step *step);

#endif
