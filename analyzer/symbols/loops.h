/* The loops in a function's instructions. */
#ifndef SFPROF_SYMBOLS_LOOPS_H
#define SFPROF_SYMBOLS_LOOPS_H

#include "model/code.h"
#include "symbols/disassembly.h"

/* Describes the loop around a step, if it has none inside it, and gives its closing jump. */
const struct step *loop_around(const struct disassembly *disassembly, const struct step *step,
                               struct loop *loop);

#endif
