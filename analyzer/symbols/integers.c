#include "symbols/integers.h"

#include "base/strings.h"
#include "symbols/decoder.h"

uint8_t register_number(unsigned name)
{
#define LETTERED(x)                                                                                \
    {                                                                                              \
        X86_REG_R##x##X, X86_REG_E##x##X, X86_REG_##x##X, X86_REG_##x##L, X86_REG_##x##H           \
    }
#define NAMED(x)                                                                                   \
    {                                                                                              \
        X86_REG_R##x, X86_REG_E##x, X86_REG_##x, X86_REG_##x##L                                    \
    }
#define NUMBERED(x)                                                                                \
    {                                                                                              \
        X86_REG_R##x, X86_REG_R##x##D, X86_REG_R##x##W, X86_REG_R##x##B                            \
    }
    static const x86_reg names[GENERAL_REGISTERS][5] = {
        LETTERED(A),  LETTERED(D),  LETTERED(C),  LETTERED(B), NAMED(SI),    NAMED(DI),
        NAMED(BP),    NAMED(SP),    NUMBERED(8),  NUMBERED(9), NUMBERED(10), NUMBERED(11),
        NUMBERED(12), NUMBERED(13), NUMBERED(14), NUMBERED(15)};
    static uint8_t numbers[X86_REG_ENDING];
    if (numbers[X86_REG_RAX] == NO_REGISTER)
        for (unsigned i = 0; i < GENERAL_REGISTERS; i++)
            for (size_t part = 0; part < COUNT_OF(names[i]) && names[i][part]; part++)
                numbers[names[i][part]] = (uint8_t)(i + 1);
    return name < X86_REG_ENDING ? numbers[name] : NO_REGISTER;
}

static uint8_t register_in(const cs_x86_op *operand)
{
    return operand->type == X86_OP_REG ? register_number(operand->reg) : NO_REGISTER;
}

/* Fails for one that depends on a segment, on the instruction's own address or on a vector. */
static bool decode_address(const x86_op_mem *memory, struct formula *address)
{
    *address = (struct formula){register_number(memory->base), register_number(memory->index),
                                memory->scale, (int32_t)memory->disp};
    return memory->segment == X86_REG_INVALID && (address->base || address->index) &&
           (address->index || memory->index == X86_REG_INVALID);
}

static void decode_access(const char *mnemonic, const cs_x86 *x86, struct integers *integers)
{
    static const char *const untouched[] = {"lea", "nop", "prefetch", NULL};
    /* Capstone's own flags call many vector stores reads. */
    static const char *const storing[] = {"mov", "vmov", "add",  "sub",  "inc",     "dec", "or",
                                          "and", "xor",  "xadd", "xchg", "cmpxchg", NULL};
    for (unsigned i = 0; i < x86->op_count; i++)
        if (x86->operands[i].type == X86_OP_MEM && !starts_with_any(mnemonic, untouched) &&
            decode_address(&x86->operands[i].mem, &integers->address)) {
            integers->bytes = x86->operands[i].size;
            integers->stores = i == 0 && starts_with_any(mnemonic, storing);
        }
}

/* The first operand, plus or minus the second. */
static bool combine(const cs_x86_op *operands, int sign, struct formula *value)
{
    bool constant = operands[1].type == X86_OP_IMM;
    *value = (struct formula){register_in(&operands[0]), register_in(&operands[1]), sign,
                              constant ? (int32_t)(sign * (int64_t)(int32_t)operands[1].imm) : 0};
    return constant || value->index != NO_REGISTER;
}

/* For an instruction whose first operand is a general register. */
static enum effect decode_effect(const char *mnemonic, const cs_x86 *x86, struct formula *value)
{
    const cs_x86_op *operands = x86->operands;
    const cs_x86_op *last = &operands[x86->op_count - 1];
    uint8_t first = register_in(operands);
    bool copies = !strcmp(mnemonic, "mov") || !strcmp(mnemonic, "movsxd");
    bool known = true;
    if (!strcmp(mnemonic, "cmp"))
        return combine(operands, -1, value) ? EFFECT_COMPARE : EFFECT_OTHER;
    if (copies && last->type == X86_OP_MEM)
        return last->size == sizeof(uint64_t) ? EFFECT_LOAD : EFFECT_OTHER;
    if (!strcmp(mnemonic, "imul") && x86->op_count == 2)
        return combine(operands, 1, value) ? EFFECT_MULTIPLY : EFFECT_OTHER;
    if (copies && register_in(last))
        *value = (struct formula){.base = register_in(last)};
    else if (!strcmp(mnemonic, "add") || !strcmp(mnemonic, "sub"))
        known = combine(operands, *mnemonic == 'a' ? 1 : -1, value);
    else if (!strcmp(mnemonic, "inc") || !strcmp(mnemonic, "dec"))
        *value = (struct formula){.base = first, .offset = *mnemonic == 'i' ? 1 : -1};
    else if (!strcmp(mnemonic, "lea"))
        known = decode_address(&last->mem, value);
    else if (!strcmp(mnemonic, "shl") && last->type == X86_OP_IMM && (uint64_t)last->imm < 31)
        *value = (struct formula){.index = first, .scale = 1 << last->imm};
    else if (!strcmp(mnemonic, "imul") && x86->op_count == 3 && register_in(&operands[1]))
        *value = (struct formula){.index = register_in(&operands[1]), .scale = (int32_t)last->imm};
    else
        known = false;
    return known ? EFFECT_SET : EFFECT_OTHER;
}

struct integers decode_integers(const cs_insn *instruction)
{
    const struct decoder *decoder = decoder_get();
    const cs_x86 *x86 = &instruction->detail->x86;
    const char *prefixed = strrchr(instruction->mnemonic, ' '); /* lock */
    const char *mnemonic = prefixed ? prefixed + 1 : instruction->mnemonic;
    struct integers integers = {0};
    cs_regs read, written;
    uint8_t reads = 0, writes = 0;
    decoder->registers(decoder->handle, instruction, read, &reads, written, &writes);
    for (unsigned i = 0; i < writes; i++)
        integers.changes |= 1U << register_number(written[i]);
    integers.changes &= ~(1U << NO_REGISTER);
    decode_access(mnemonic, x86, &integers);
    if (x86->op_count > 0 && register_in(x86->operands)) {
        integers.result = register_in(x86->operands);
        integers.effect = decode_effect(mnemonic, x86, &integers.value);
    } else if (strcmp(mnemonic, "cdqe") == 0) {
        integers.value.base = integers.result = register_number(X86_REG_RAX);
        integers.effect = EFFECT_SET;
    }
    return integers;
}
