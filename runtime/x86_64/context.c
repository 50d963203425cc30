/* Registers as the kernel hands them over. */
#include "machine.h"

void registers_from_context(struct registers *registers, const ucontext_t *context)
{
    static const uint8_t places[REGISTERS] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                              REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                              REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    for (unsigned i = 0; i < REGISTERS; i++)
        registers_set(registers, i, context->uc_mcontext.gregs[places[i]]);
}

void registers_from_syscall(struct registers *registers, const uint64_t arguments[6])
{
    static const uint8_t numbers[6] = {5, 4, 1, 10, 8, 9};
    for (unsigned i = 0; i < 6; i++)
        registers_set(registers, numbers[i], arguments[i]);
}

/* A register does not say what type it holds. Small integers, pointers and byte
 * masks have the bits of subnormals too, and are far more common. */
static bool is_subnormal_float(uint32_t bits)
{
    uint32_t magnitude = bits & 0x7fffffff;
    return magnitude < 0x00800000 && magnitude > 0x100 && (magnitude & (magnitude + 1)) != 0 &&
           magnitude != 0xff00;
}

static bool holds_subnormal(uint32_t low, uint32_t high)
{
    bool pointer = high >= 0x5500 && high <= 0x7fff;
    /* The high word of a subnormal double is a subnormal float as well. */
    return !pointer && (is_subnormal_float(high) || (high == 0 && is_subnormal_float(low)));
}

bool context_has_subnormals(const ucontext_t *context)
{
    enum { MET_SUBNORMAL = 1 << 1, SUBNORMALS_ARE_ZERO = 1 << 6 };
    const struct _libc_fpstate *state = context->uc_mcontext.fpregs;
    if (!state || (state->mxcsr & (MET_SUBNORMAL | SUBNORMALS_ARE_ZERO)) != MET_SUBNORMAL)
        return false;
    for (unsigned i = 0; i < 16; i++) {
        const uint32_t *lanes = state->_xmm[i].element;
        if (holds_subnormal(lanes[0], lanes[1]) || holds_subnormal(lanes[2], lanes[3]))
            return true;
    }
    return false;
}
