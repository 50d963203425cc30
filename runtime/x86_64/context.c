/* Registers as the kernel hands them over. */
#include "base/machine.h"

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
