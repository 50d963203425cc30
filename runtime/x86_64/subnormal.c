/* The processor's flag only says that it met a subnormal at some time, and
 * registers keep old values and hold integers too. So we look for arithmetic
 * next to the interrupted instruction, and then at the registers that it uses. */
#include "sample/subnormal.h"

#define BYTES_BEFORE 32
#define BYTES_AFTER 12
#define LONGEST_HEAD 6 /* prefix, opcode and ModRM */

enum prefix { PACKED_SINGLE, PACKED_DOUBLE, SCALAR_SINGLE, SCALAR_DOUBLE };

struct instruction {
    unsigned map; /* of opcodes: 1 after 0F, 2 after 0F 38 */
    enum prefix prefix;
    bool wide;
    unsigned high_reg; /* added to the register numbers in ModRM */
    unsigned high_rm;
    uint32_t registers;    /* a bit for each */
    const uint8_t *opcode; /* ModRM follows */
};

static void decode_legacy(const uint8_t *at, struct instruction *out)
{
    bool has_rex = (at[-1] & 0xf0) == 0x40;
    uint8_t rex = has_rex ? at[-1] : 0, prefix = at[-1 - has_rex];
    out->map = 1;
    out->prefix = prefix == 0x66   ? PACKED_DOUBLE
                  : prefix == 0xf3 ? SCALAR_SINGLE
                  : prefix == 0xf2 ? SCALAR_DOUBLE
                                   : PACKED_SINGLE;
    out->high_reg = rex & 4 ? 8 : 0;
    out->high_rm = rex & 1 ? 8 : 0;
    out->opcode = at + 1;
}

/* VEX takes 2 or 3 bytes, and EVEX 4. Their register bits are inverted. */
static void decode_vex(const uint8_t *at, size_t size, struct instruction *out)
{
    uint8_t details = at[size == 2 ? 1 : 2];
    bool evex = size == 4;
    out->map = size == 2 ? 1 : at[1] & (evex ? 0x0f : 0x1f);
    out->prefix = details & 3;
    out->wide = details & 0x80;
    out->high_reg = (at[1] & 0x80 ? 0 : 8) + (evex && !(at[1] & 0x10) ? 16 : 0);
    out->high_rm = (size == 2 || at[1] & 0x20 ? 0 : 8) + (evex && !(at[1] & 0x40) ? 16 : 0);
    out->registers = evex && !(at[3] & 8) ? 0 : 1U << (~details >> 3 & 15);
    out->opcode = at + size;
}

/* Whether an add, subtract, multiply, divide or fused multiply-add starts here. */
static bool decode_arithmetic(const uint8_t *at, struct instruction *out)
{
    *out = (struct instruction){0};
    if (*at == 0x0f)
        decode_legacy(at, out);
    else if (*at == 0xc5 || *at == 0xc4 || *at == 0x62)
        decode_vex(at, *at == 0xc5 ? 2 : *at == 0xc4 ? 3 : 4, out);
    else
        return false;
    uint8_t opcode = out->opcode[0], modrm = out->opcode[1];
    out->registers |= 1U << (out->high_reg + (modrm >> 3 & 7));
    if (modrm >> 6 == 3)
        out->registers |= 1U << (out->high_rm + (modrm & 7));
    if (out->map == 1)
        return opcode == 0x58 || opcode == 0x59 || opcode == 0x5c || opcode == 0x5e;
    out->prefix = (opcode & 1 ? SCALAR_SINGLE : PACKED_SINGLE) + out->wide;
    return out->map == 2 && opcode >= 0x98 && opcode <= 0xbf && opcode & 8;
}

/* Looks at the low 128 bits. */
static bool holds_subnormal(const uint32_t words[4], enum prefix prefix)
{
    bool is_double = prefix == PACKED_DOUBLE || prefix == SCALAR_DOUBLE;
    size_t end = prefix >= SCALAR_SINGLE ? 1 + is_double : 4;
    for (size_t i = is_double; i < end; i += 1 + is_double) {
        uint32_t magnitude = words[i] & INT32_MAX;
        if (magnitude < (is_double ? 1U << 20 : 1U << 23) &&
            (magnitude || (is_double && words[i - 1])))
            return true;
    }
    return false;
}

bool context_has_subnormals(struct peeker *peeker, const ucontext_t *context)
{
    enum { MET_SUBNORMAL = 1 << 1, SUBNORMALS_ARE_ZERO = 1 << 6, PREFIXES = 2 };
    const struct _libc_fpstate *state = context->uc_mcontext.fpregs;
    if (!state || (state->mxcsr & (MET_SUBNORMAL | SUBNORMALS_ARE_ZERO)) != MET_SUBNORMAL)
        return false;
    uint8_t code[PREFIXES + BYTES_BEFORE + BYTES_AFTER + LONGEST_HEAD];
    peeker_forget(peeker);
    if (!peek(peeker, context->uc_mcontext.gregs[REG_RIP] - BYTES_BEFORE - PREFIXES, code,
              sizeof code))
        return false;
    for (size_t at = PREFIXES; at < sizeof code - LONGEST_HEAD; at++) {
        struct instruction instruction;
        if (!decode_arithmetic(code + at, &instruction))
            continue;
        for (unsigned i = 0; i < 16; i++)
            if (instruction.registers >> i & 1 &&
                holds_subnormal(state->_xmm[i].element, instruction.prefix))
                return true;
    }
    return false;
}
