/* What the machine code around a sampled instruction is like: the evidence for
 * findings, gathered while the binary is at hand. */
#ifndef SFPROF_MODEL_CODE_H
#define SFPROF_MODEL_CODE_H

#include <stdbool.h>
#include <stdint.h>

/* What a loop's arithmetic takes from the iteration before. */
enum chain {
    CHAIN_NONE,
    CHAIN_SUM,        /* a total that is only added to: it vectorises if its order may change */
    CHAIN_RECURRENCE, /* a result that is needed: it does not vectorise */
};

/* The innermost loop around an instruction, and its instructions by kind. */
struct loop {
    uint64_t start; /* link-time address; 0 outside any loop */
    uint32_t instructions;
    uint32_t scalar;      /* floating-point arithmetic on one value */
    uint32_t packed;      /* floating-point arithmetic on a vector */
    uint32_t conversions; /* between float and double */
    uint32_t truncations; /* from floating point to integer */
    uint32_t branches;    /* other than the one that closes it */
    uint32_t calls;
    uint32_t
        streams; /* floating-point loads and stores, other than of the stack and of constants */
    enum chain chain; /* through registers; one through memory is not seen */
};

struct code {
    const char *producer; /* the compiler and its flags, or NULL */
    const char *remark;   /* the compiler's reason for not vectorising the loop, or NULL */
    struct loop loop;
    bool widens_float; /* a call whose argument was just converted from float to double */
};

#endif
