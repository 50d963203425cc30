/* Capstone's x86-64 decoder, loaded when first used. Its 77,000 relocations would otherwise be
 * applied at the start of every `sfprof record`, and so of every Flow. */
#ifndef SFPROF_SYMBOLS_DECODER_H
#define SFPROF_SYMBOLS_DECODER_H

#include <capstone.h>

struct decoder {
    csh handle;
    cs_insn *instruction; /* with details; each call of `next` overwrites it */
    __typeof__(cs_disasm_iter) *next;
    __typeof__(cs_regs_access) *registers;
};

/* Ends the program if the library is gone, as the loader would have. */
const struct decoder *decoder_get(void);

#endif
