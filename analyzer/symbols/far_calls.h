/* With -mcmodel=large every call goes through a register. Its target is still known where the
 * register holds one constant, whichever way the function came there. */
#ifndef SFPROF_SYMBOLS_FAR_CALLS_H
#define SFPROF_SYMBOLS_FAR_CALLS_H

#include "symbols/disassembly.h"

/* Gives their targets to such calls and jumps. */
void find_far_targets(struct binary *binary, struct disassembly *disassembly);

#endif
