#include "symbols/far_calls.h"

#include "symbols/decoder.h"

#include <string.h>

/* Registers are numbered as in a formula, less one. */
enum { REGISTERS = GENERAL_REGISTERS, ABSENT = REGISTERS, OTHER_REGISTER };
/* RAX, RDX, RCX, RSI, RDI, and R8 to R11. */
enum { CALLER_SAVED = 0x0f37 };

struct value {
    enum { VALUE_UNKNOWN, VALUE_CONSTANT, VALUE_LOADED /* from the address `number` */ } kind;
    uint64_t number;
};

/* An instruction, and the registers before it. Its operand is `constant` plus two registers. */
struct point {
    uint32_t spoils; /* the set of registers that it writes */
    int to;          /* the one that takes the operand */
    int terms[2];
    uint64_t constant;
    bool loads;
    bool ends;    /* the next instruction does not follow it */
    bool reached; /* `before` is set */
    struct value before[REGISTERS];
};

static int register_of(unsigned name)
{
    if (name == X86_REG_INVALID)
        return ABSENT;
    return register_number(name) == NO_REGISTER ? OTHER_REGISTER : register_number(name) - 1;
}

static void read_operand(const cs_insn *instruction, const cs_x86_op *operand, struct point *point)
{
    point->terms[0] = operand->type == X86_OP_REG ? register_of(operand->reg) : ABSENT;
    point->terms[1] = ABSENT;
    if (operand->type == X86_OP_IMM)
        point->constant = (uint64_t)operand->imm;
    if (operand->type != X86_OP_MEM)
        return;
    point->loads = strcmp(instruction->mnemonic, "lea") != 0;
    point->constant = (uint64_t)operand->mem.disp;
    if (operand->mem.base == X86_REG_RIP)
        point->constant += instruction->address + instruction->size;
    else
        point->terms[0] = register_of(operand->mem.base);
    bool plain = operand->mem.scale == 1 && operand->mem.segment == X86_REG_INVALID;
    point->terms[1] = plain ? register_of(operand->mem.index) : OTHER_REGISTER;
}

static void read_point(struct binary *binary, const struct step *step, struct point *point)
{
    *point = (struct point){.spoils = UINT32_MAX, .to = ABSENT, .terms = {OTHER_REGISTER}};
    const struct decoder *decoder = decoder_get();
    cs_insn *instruction = decoder->instruction;
    size_t size = step->size;
    uint64_t address = step->address;
    const uint8_t *code = binary_code(binary, address, size);
    cs_regs read;
    cs_regs written;
    uint8_t reads = 0;
    uint8_t writes = 0;
    if (!decoder->next(decoder->handle, &code, &size, &address, instruction) ||
        decoder->registers(decoder->handle, instruction, read, &reads, written, &writes))
        return;
    point->spoils = step->operation == OPERATION_CALL ? CALLER_SAVED : 0;
    for (int i = 0; i < writes; i++)
        point->spoils |= 1U << register_of(written[i]);
    const char *mnemonic = instruction->mnemonic;
    point->ends = step->operation == OPERATION_RETURN || ends_with(mnemonic, "jmp");

    const cs_x86_op *operands = instruction->detail->x86.operands;
    bool adds = strcmp(mnemonic, "add") == 0 && operands[1].type != X86_OP_MEM;
    if (step->operation == OPERATION_CALL || step->operation == OPERATION_JUMP) {
        read_operand(instruction, &operands[0], point);
    } else if ((adds || !strcmp(mnemonic, "mov") || !strcmp(mnemonic, "movabs") ||
                !strcmp(mnemonic, "lea")) &&
               operands[0].type == X86_OP_REG && operands[0].size == 8) {
        read_operand(instruction, &operands[1], point);
        point->to = register_of(operands[0].reg);
        point->terms[1] = adds ? point->to : point->terms[1];
    }
}

static struct value operand_value(const struct point *point)
{
    const int *terms = point->terms;
    if (terms[0] < REGISTERS && terms[1] == ABSENT && !point->constant && !point->loads)
        return point->before[terms[0]];
    struct value sum = {point->loads ? VALUE_LOADED : VALUE_CONSTANT, point->constant};
    for (int i = 0; i < 2; i++) {
        if (terms[i] == ABSENT)
            continue;
        if (terms[i] == OTHER_REGISTER || point->before[terms[i]].kind != VALUE_CONSTANT)
            return (struct value){0};
        sum.number += point->before[terms[i]].number;
    }
    return sum;
}

/* Adds a way into an instruction, and gives whether that changed what is known there. */
static bool arrive(struct point *point, const struct value *registers)
{
    bool changed = !point->reached;
    if (changed)
        memcpy(point->before, registers, sizeof point->before);
    point->reached = true;
    for (int i = 0; i < REGISTERS; i++) {
        struct value *held = &point->before[i];
        if (held->kind != VALUE_UNKNOWN &&
            (held->kind != registers[i].kind || held->number != registers[i].number)) {
            *held = (struct value){0};
            changed = true;
        }
    }
    return changed;
}

/* Carries the registers once over every instruction, and gives whether anything changed. */
static bool sweep(const struct disassembly *code, struct point *points, struct point *switches)
{
    bool changed = false;
    for (uint32_t i = 0; i < code->steps.count; i++) {
        struct point *point = &points[i];
        /* A jump through a table may lead to the start of any block. */
        if (switches->reached && i > 0 && point[-1].ends)
            changed |= arrive(point, switches->before);
        if (!point->reached)
            continue;
        struct value operand = operand_value(point);
        struct value after[REGISTERS];
        for (int r = 0; r < REGISTERS; r++)
            after[r] = point->spoils >> r & 1 ? (struct value){0} : point->before[r];
        if (point->to < REGISTERS)
            after[point->to] = operand;
        if (!point->ends && i + 1 < code->steps.count)
            changed |= arrive(point + 1, after);
        if (code->steps.items[i].operation != OPERATION_JUMP)
            continue;
        const struct step *next =
            operand.kind == VALUE_CONSTANT ? step_at(code, operand.number) : NULL;
        if (next)
            changed |= arrive(&points[VEC_INDEX(code->steps, next)], after);
        else if (operand.kind == VALUE_UNKNOWN)
            changed |= arrive(switches, after);
    }
    return changed;
}

static bool lacks_target(const struct step *step)
{
    return (step->operation == OPERATION_CALL || step->operation == OPERATION_JUMP) &&
           !step->target.address && !step->target.import;
}

void find_far_targets(struct binary *binary, struct disassembly *disassembly)
{
    bool needed = false;
    VEC_EACH (step, disassembly->steps)
        needed = needed || lacks_target(step);
    if (!needed)
        return;
    AUTO_FREE struct point *points = allocate(disassembly->steps.count, sizeof *points);
    VEC_EACH (step, disassembly->steps)
        read_point(binary, step, &points[VEC_INDEX(disassembly->steps, step)]);
    points[0].reached = true;
    struct point switches = {0};
    while (sweep(disassembly, points, &switches))
        continue;

    const struct binary_facts *facts = binary_facts(binary);
    VEC_EACH (step, disassembly->steps) {
        const struct point *point = &points[VEC_INDEX(disassembly->steps, step)];
        if (!lacks_target(step) || !point->reached)
            continue;
        struct value value = operand_value(point);
        if (value.kind == VALUE_LOADED)
            step->target.import = binary_import_at(binary, value.number);
        else if (value.kind == VALUE_CONSTANT && value.number >= facts->text_start &&
                 value.number < facts->text_end)
            step->target = target_at(binary, value.number);
    }
}
