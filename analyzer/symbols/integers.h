/* What one instruction does with the general registers and with memory. */
#ifndef SFPROF_SYMBOLS_INTEGERS_H
#define SFPROF_SYMBOLS_INTEGERS_H

#include "model/code.h"

enum effect {
    EFFECT_OTHER,
    EFFECT_SET,      /* `result` becomes `value` */
    EFFECT_MULTIPLY, /* it becomes the product of the value's base and index */
    EFFECT_LOAD,     /* it becomes the 8 bytes at `address` */
    EFFECT_COMPARE,  /* `value` is the difference of the operands */
};

struct integers {
    enum effect effect;
    uint32_t changes; /* a bit for each register, by its number */
    uint8_t result;
    uint8_t bytes; /* that it touches at `address`; 0 unless registers give that */
    bool stores;
    struct formula value;
    struct formula address;
};

/* The number of a general register, given Capstone's name for any part of it; or NO_REGISTER. */
uint8_t register_number(unsigned name);

struct cs_insn;
struct integers decode_integers(const struct cs_insn *instruction);

#endif
