#include "symbols/disassembly.h"

#include "symbols/decoder.h"
#include "symbols/far_calls.h"
#include "symbols/vex.h"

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
    if (starts_with(mnemonic, "cvtts"))
        return OPERATION_TRUNCATE;
    if (!starts_with_any(mnemonic, arithmetic))
        return OPERATION_OTHER;
    if (ends_with(mnemonic, "ss") || ends_with(mnemonic, "sd"))
        return OPERATION_SCALAR;
    return ends_with(mnemonic, "ps") || ends_with(mnemonic, "pd") ? OPERATION_PACKED
                                                                  : OPERATION_OTHER;
}

struct target target_at(struct binary *binary, uint64_t address)
{
    const struct symbol *symbol = binary_symbol_at(binary, address);
    if ((symbol && symbol->sized) || !binary_is_stub(binary, address))
        return (struct target){address, NULL};
    return (struct target){0, binary_import_at(binary, address)};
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
    return inside ? (struct target){address, NULL} : target_at(binary, address);
}

static uint32_t vector_bit(const cs_x86_op *operand)
{
    bool scalar_home = operand->type == X86_OP_REG && operand->reg >= X86_REG_XMM0 &&
                       operand->reg <= X86_REG_XMM31;
    return scalar_home ? UINT32_C(1) << (operand->reg - X86_REG_XMM0) : 0;
}

/* Follows the lowest lane of the XMM registers. The first operand is written. It is also read by
 * two-operand arithmetic and by fused multiply-adds. */
static void find_registers(const cs_insn *instruction, struct step *step)
{
    const cs_x86 *x86 = &instruction->detail->x86;
    const char *mnemonic = instruction->mnemonic + (*instruction->mnemonic == 'v');
    if (x86->op_count < 2 || strstr(mnemonic, "comis"))
        return;
    step->writes = vector_bit(&x86->operands[0]);
    bool one_source = starts_with(mnemonic, "mov") || starts_with(mnemonic, "cvt") ||
                      starts_with(mnemonic, "sqrt");
    const cs_x86_op *last = &x86->operands[x86->op_count - 1];
    if (strstr(mnemonic, "xor") && vector_bit(last) == vector_bit(last - 1))
        return; /* makes a zero */
    step->reads = vector_bit(last);
    if (one_source)
        return;
    step->reads |= vector_bit(last - 1) | (starts_with(mnemonic, "f") ? step->writes : 0);
    if (starts_with(mnemonic, "add") || starts_with(mnemonic, "sub") ||
        starts_with(mnemonic, "min") || starts_with(mnemonic, "max"))
        step->addends = step->reads;
    else if (starts_with(mnemonic, "f"))
        step->addends = vector_bit(&x86->operands[strstr(mnemonic, "231")   ? 0
                                                  : strstr(mnemonic, "132") ? 1
                                                                            : 2]);
}

static bool touches_array(const cs_insn *instruction)
{
    const cs_x86 *x86 = &instruction->detail->x86;
    bool vector = false;
    bool array = false;
    for (const cs_x86_op *operand = x86->operands; operand < x86->operands + x86->op_count;
         operand++) {
        vector = vector || vector_bit(operand);
        array = array || (operand->type == X86_OP_MEM &&
                          (operand->mem.index != X86_REG_INVALID ||
                           (operand->mem.base != X86_REG_RSP && operand->mem.base != X86_REG_RIP)));
    }
    return vector && array;
}

/* What RDI holds after an instruction, given what it held before: a constant address, or 0. */
static uint64_t track_first_argument(const cs_insn *instruction, uint64_t before)
{
    const cs_x86 *x86 = &instruction->detail->x86;
    const cs_x86_op *to = &x86->operands[0];
    const cs_x86_op *from = &x86->operands[1];
    if (x86->op_count < 2 || to->type != X86_OP_REG ||
        (to->reg != X86_REG_RDI && to->reg != X86_REG_EDI))
        return before;
    if (strcmp(instruction->mnemonic, "lea") == 0 && from->mem.base == X86_REG_RIP)
        return instruction->address + instruction->size + from->mem.disp;
    return from->type == X86_OP_IMM ? (uint64_t)from->imm : 0;
}

void disassemble(struct binary *binary, struct symbol routine, struct disassembly *disassembly)
{
    disassembly->routine = routine;
    disassembly->steps.count = 0;
    size_t size = routine.end - routine.start;
    const uint8_t *code = binary_code(binary, routine.start, size);
    if (code == NULL)
        return;
    const struct decoder *decoder = decoder_get();
    cs_insn *instruction = decoder->instruction;
    uint64_t first_argument = 0;
    bool wide_constants = false;
    for (uint64_t address = routine.start; size > 0;) {
        struct step vector = {.address = address, .first_argument = first_argument};
        bool is_vector = vex_decode(code, size, &vector);
        /* Capstone also gives a wrong size for some that it thinks it knows. */
        const uint8_t *rest = code;
        size_t left = size;
        uint64_t next = address;
        bool known = decoder->next(decoder->handle, &rest, &left, &next, instruction) &&
                     (!is_vector || instruction->size == vector.size);
        if (!known && !is_vector)
            break;
        struct step *step = VEC_PUSH(disassembly->steps);
        *step = vector;
        step->size = known ? instruction->size : vector.size;
        code += step->size;
        size -= step->size;
        address += step->size;
        if (!known)
            continue;
        step->operation = classify(instruction->mnemonic);
        if (step->operation == OPERATION_CALL || step->operation == OPERATION_JUMP)
            step->target = find_target(binary, routine, instruction);
        wide_constants = wide_constants || strcmp(instruction->mnemonic, "movabs") == 0;
        find_registers(instruction, step);
        step->integers = decode_integers(instruction);
        step->streams = touches_array(instruction);
        first_argument = step->operation == OPERATION_CALL
                             ? 0
                             : track_first_argument(instruction, first_argument);
    }
    if (wide_constants)
        find_far_targets(binary, disassembly);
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
