/* How to get from one instruction to its caller's registers. */
#ifndef SFPROF_RULE_H
#define SFPROF_RULE_H

#include "unwind/fde.h"

enum place_kind {
    PLACE_SAME,      /* the register is unchanged */
    PLACE_UNDEFINED, /* for the return address: this is the outermost frame */
    PLACE_UNKNOWN,   /* said in a way that we do not follow */
    PLACE_VALUE,     /* base + offset */
    PLACE_MEMORY,    /* the word at base + offset, plus `addend` */
};

/* The canonical frame address: the stack pointer before the call. */
#define BASE_CFA REGISTERS

struct place {
    int32_t offset;
    int16_t addend;
    uint8_t kind;
    uint8_t base; /* a register, or BASE_CFA */
};

struct row {
    struct place cfa;
    struct place saved[PRESERVED_COUNT]; /* in the order of PRESERVED_REGISTERS */
};

struct rule {
    struct row row;
    uintptr_t function; /* where it starts; 0 if there are no unwind data */
    bool signal_frame;
};

/* `fde` is the entry that covers `pc`, or NULL. Returns the code around `pc` that has the same
 * rule. */
struct span rule_find(const struct fde *fde, uintptr_t pc, struct rule *rule);

/* Reduces a DWARF expression to a place, for one value of the program counter. */
struct place expression_place(struct cursor expression, uintptr_t pc);

#endif
