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

/* General registers are numbered from 1, in DWARF's order. */
enum { NO_REGISTER = 0, GENERAL_REGISTERS = 16 };

/* The value of base + index * scale + offset. */
struct formula {
    uint8_t base;
    uint8_t index;
    int32_t scale;
    int32_t offset;
};

/* How a loop moves through the array that it crosses fastest. The formulas hold anywhere in it. */
struct walk {
    uint32_t accesses;       /* loads and stores that move so; 0 if nothing is known */
    uint32_t bytes;          /* that they touch in an iteration */
    bool by_rows;            /* each iteration reads a new row's address from a table */
    struct formula stride;   /* otherwise, the bytes from one iteration to the next */
    struct formula distance; /* from the loop's counter to its limit */
    struct formula pace;     /* of that counter */
};

/* The innermost loop around an instruction, and its instructions by kind. */
struct loop {
    uint64_t start; /* link-time address; 0 outside any loop */
    uint32_t instructions;
    uint32_t scalar;      /* floating-point arithmetic on one value */
    uint32_t packed;      /* floating-point arithmetic on a vector */
    uint32_t conversions; /* between float and double */
    uint32_t narrowings;  /* those from double to float */
    uint32_t truncations; /* from floating point to integer */
    uint32_t branches;    /* other than the one that closes it */
    uint32_t calls;
    uint32_t
        streams; /* floating-point loads and stores, other than of the stack and of constants */
    enum chain chain; /* through registers; one through memory is not seen */
    struct walk walk;
};

/* What the snapshots of registers at an instruction showed. */
struct sightings {
    uint32_t count;
    uint32_t strided; /* in a long loop that touches a new cache line in each iteration */
    uint32_t sharing; /* writing to a cache line whose other bytes another thread was writing */
    uint64_t stride_bytes; /* the widest of the strided; 0 for rows */
};

struct code {
    const char *producer; /* the compiler and its flags, or NULL */
    const char *remark;   /* the compiler's reason for not vectorising the loop, or NULL */
    struct loop loop;
    struct formula store;       /* the address of a store next to it; with no base, there is none */
    struct sightings sightings; /* only in a profile's instructions */
    bool widens_float;          /* a call whose argument was just converted from float to double */
};

#endif
