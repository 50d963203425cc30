#include "symbols/disassembly.h"

#include <capstone.h>
#include <string.h>

/* How far from a call a conversion is taken to belong to it, in instructions. */
enum { CONVERSION_REACH = 12 };

/* Mnemonics, unlike Capstone's numbers for them, stay the same between its versions. */
static enum operation classify(const char *mnemonic)
{
    static const char *const arithmetic[] = {"add", "sub", "mul", "div",  "sqrt", "min",
                                             "max", "fm",  "fnm", "hadd", NULL};
    const char *prefixed = strrchr(mnemonic, ' '); /* bnd, notrack, repz */
    mnemonic = prefixed ? prefixed + 1 : mnemonic;
    if (starts_with(mnemonic, "call"))
        return OPERATION_CALL;
    if (*mnemonic == 'j')
        return OPERATION_JUMP;
    if (starts_with(mnemonic, "ret"))
        return OPERATION_RETURN;
    mnemonic += *mnemonic == 'v';
    if (strcmp(mnemonic, "cvtss2sd") == 0 || strcmp(mnemonic, "cvtps2pd") == 0)
        return OPERATION_WIDEN;
    if (strcmp(mnemonic, "cvtsd2ss") == 0 || strcmp(mnemonic, "cvtpd2ps") == 0)
        return OPERATION_NARROW;
    if (!starts_with_any(mnemonic, arithmetic))
        return OPERATION_OTHER;
    if (ends_with(mnemonic, "ss") || ends_with(mnemonic, "sd"))
        return OPERATION_SCALAR;
    return ends_with(mnemonic, "ps") || ends_with(mnemonic, "pd") ? OPERATION_PACKED
                                                                  : OPERATION_OTHER;
}

static struct target find_target(struct binary *binary, struct symbol routine,
                                 const cs_insn *instruction)
{
    const cs_x86_op *operand = &instruction->detail->x86.operands[0];
    if (operand->type == X86_OP_MEM && operand->mem.base == X86_REG_RIP) {
        uint64_t slot = instruction->address + instruction->size + operand->mem.disp;
        return (struct target){0, binary_import_at(binary, slot)};
    }
    if (operand->type != X86_OP_IMM)
        return (struct target){0};
    uint64_t address = (uint64_t)operand->imm;
    bool inside = address >= routine.start && address < routine.end;
    const char *import =
        inside || binary_symbol_at(binary, address) ? NULL : binary_import_at(binary, address);
    return (struct target){import ? 0 : address, import};
}

void disassemble(struct binary *binary, struct symbol routine, struct disassembly *disassembly)
{
    disassembly->routine = routine;
    disassembly->steps.count = 0;
    size_t size = routine.end - routine.start;
    const uint8_t *code = binary_code(binary, routine.start, size);
    csh decoder;
    if (code == NULL || cs_open(CS_ARCH_X86, CS_MODE_64, &decoder) != CS_ERR_OK)
        return;
    cs_option(decoder, CS_OPT_DETAIL, CS_OPT_ON);
    cs_insn *instruction = allocated(cs_malloc(decoder));
    for (uint64_t address = routine.start;
         cs_disasm_iter(decoder, &code, &size, &address, instruction);) {
        struct step *step = VEC_PUSH(disassembly->steps);
        step->address = instruction->address;
        step->size = instruction->size;
        step->operation = classify(instruction->mnemonic);
        if (step->operation == OPERATION_CALL || step->operation == OPERATION_JUMP)
            step->target = find_target(binary, routine, instruction);
        if (step->operation == OPERATION_PACKED)
            step->vector_bits = 8 * instruction->detail->x86.operands[0].size;
    }
    cs_free(instruction, 1);
    cs_close(&decoder);
}

void disassembly_deinit(struct disassembly *disassembly)
{
    VEC_FREE(disassembly->steps);
}

static int covers(const void *key, const void *item)
{
    uint64_t address = *(const uint64_t *)key;
    const struct step *step = item;
    return address < step->address ? -1 : address >= step->address + step->size;
}

const struct step *step_at(const struct disassembly *disassembly, uint64_t address)
{
    if (disassembly->steps.count == 0)
        return NULL;
    return bsearch(&address, disassembly->steps.items, disassembly->steps.count,
                   sizeof(struct step), covers);
}

bool step_leaves(const struct disassembly *disassembly, const struct step *step)
{
    return step->operation == OPERATION_JUMP &&
           (step->target.address < disassembly->routine.start ||
            step->target.address >= disassembly->routine.end);
}

static bool jumps_back(const struct disassembly *disassembly, const struct step *step)
{
    return step->operation == OPERATION_JUMP && !step_leaves(disassembly, step) &&
           step->target.address <= step->address;
}

/* Counts the instructions from `first` to `last`, unless they hold a return or a whole loop. */
static bool measure_loop(const struct disassembly *disassembly, const struct step *first,
                         const struct step *last, struct loop *loop)
{
    *loop = (struct loop){.start = first->address};
    for (const struct step *step = first; step <= last; step++) {
        if (step->operation == OPERATION_RETURN ||
            (step < last && jumps_back(disassembly, step) && step->target.address > first->address))
            return false;
        loop->instructions++;
        loop->scalar += step->operation == OPERATION_SCALAR;
        loop->packed += step->operation == OPERATION_PACKED;
        loop->calls += step->operation == OPERATION_CALL;
        loop->conversions +=
            step->operation == OPERATION_WIDEN || step->operation == OPERATION_NARROW;
        if (step->vector_bits > loop->vector_bits)
            loop->vector_bits = step->vector_bits;
    }
    return true;
}

const struct step *loop_around(const struct disassembly *disassembly, const struct step *step,
                               struct loop *loop)
{
    const struct step *end = disassembly->steps.items + disassembly->steps.count;
    for (const struct step *last = step; last < end; last++) {
        if (!jumps_back(disassembly, last) || last->target.address > step->address)
            continue;
        const struct step *first = step_at(disassembly, last->target.address);
        if (first && measure_loop(disassembly, first, last, loop))
            return last;
        break;
    }
    *loop = (struct loop){0};
    return NULL;
}

/* Looks for an operation on one side of a call, up to the next change of flow. */
static bool beside_call(const struct disassembly *disassembly, const struct step *call,
                        int direction, enum operation wanted)
{
    int64_t at = VEC_INDEX(disassembly->steps, call);
    for (int i = 0; i < CONVERSION_REACH; i++) {
        at += direction;
        if (at < 0 || at >= disassembly->steps.count)
            break;
        enum operation operation = disassembly->steps.items[at].operation;
        if (operation == wanted)
            return true;
        if (operation == OPERATION_CALL || operation == OPERATION_RETURN)
            break;
    }
    return false;
}

bool call_widens_float(const struct disassembly *disassembly, const struct step *call)
{
    return beside_call(disassembly, call, -1, OPERATION_WIDEN) ||
           beside_call(disassembly, call, 1, OPERATION_NARROW);
}
