/* What a function's x86-64 instructions say about its calls, jumps and loops. */
#ifndef SFPROF_SYMBOLS_DISASSEMBLY_H
#define SFPROF_SYMBOLS_DISASSEMBLY_H

#include "model/code.h"
#include "symbols/binary.h"

/* Where a call or jump goes. With neither field set, that is not known. */
struct target {
    uint64_t address;   /* in the same binary */
    const char *import; /* bound by the loader */
};

enum operation {
    OPERATION_OTHER,
    OPERATION_CALL,
    OPERATION_JUMP,
    OPERATION_RETURN,
    OPERATION_SCALAR,
    OPERATION_PACKED,
    OPERATION_WIDEN,  /* float to double */
    OPERATION_NARROW, /* double to float */
};

struct step {
    uint64_t address;
    enum operation operation;
    uint16_t size;
    uint16_t vector_bits;
    struct target target;
};

/* It ends early at an instruction that the decoder does not know. */
struct disassembly {
    struct symbol routine;
    VEC(struct step) steps;
};

/* Replaces what `disassembly`, which starts zeroed, held. */
void disassemble(struct binary *binary, struct symbol routine, struct disassembly *disassembly);
void disassembly_deinit(struct disassembly *disassembly);

/* The instruction that covers an address, or NULL. */
const struct step *step_at(const struct disassembly *disassembly, uint64_t address);
/* Whether a step may jump to another function. */
bool step_leaves(const struct disassembly *disassembly, const struct step *step);
/* Describes the loop around a step, if it has none inside it, and gives its closing jump. */
const struct step *loop_around(const struct disassembly *disassembly, const struct step *step,
                               struct loop *loop);
/* Whether a call's argument comes from a float, or its result goes straight into one. */
bool call_widens_float(const struct disassembly *disassembly, const struct step *call);

#endif
