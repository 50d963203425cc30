/* Vector instructions in the VEX and EVEX encodings. Capstone 4 does not know all of AVX-512, and
 * each release trails the processors; but these encodings give an instruction's size by rule. */
#ifndef SFPROF_SYMBOLS_VEX_H
#define SFPROF_SYMBOLS_VEX_H

#include "symbols/disassembly.h"

/* If `code` starts with such an instruction, sets the step's size and operation. */
bool vex_decode(const uint8_t *code, size_t size, struct step *step);

#endif
