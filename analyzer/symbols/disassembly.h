/* What a function's x86-64 instructions say about its calls, jumps and arithmetic. */
#ifndef SFPROF_SYMBOLS_DISASSEMBLY_H
#define SFPROF_SYMBOLS_DISASSEMBLY_H

#include "symbols/binary.h"
#include "symbols/integers.h"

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
    OPERATION_WIDEN,    /* float to double */
    OPERATION_NARROW,   /* double to float */
    OPERATION_TRUNCATE, /* either to an integer */
};

struct step {
    uint64_t address;
    enum operation operation;
    uint16_t size;
    bool streams; /* it moves between an XMM register and an array */
    /* Sets of XMM registers. */
    uint32_t reads;
    uint32_t addends; /* those read only to be added to the result */
    uint32_t writes;
    struct integers integers;
    struct target target;
    uint64_t first_argument; /* of a call, where it was just set to a constant address; or 0 */
};

/* It ends early at an instruction that the decoder does not know, other than a vector one. */
struct disassembly {
    struct symbol routine;
    VEC(struct step) steps;
};

/* Replaces what `disassembly`, which starts zeroed, held. */
void disassemble(struct binary *binary, struct symbol routine, struct disassembly *disassembly);
void disassembly_deinit(struct disassembly *disassembly);

/* Where a call or jump to an address goes. The stub of an ifunc is as good as a pointer. */
struct target target_at(struct binary *binary, uint64_t address);
/* The instruction that covers an address, or NULL. */
const struct step *step_at(const struct disassembly *disassembly, uint64_t address);
/* Whether a step may jump to another function. */
bool step_leaves(const struct disassembly *disassembly, const struct step *step);
/* Whether a call's argument comes from a float, or its result goes straight into one. */
bool call_widens_float(const struct disassembly *disassembly, const struct step *call);

#endif
