/* Runs a function's call frame instructions (DWARF 5, section 6.4.2) up to one address. */
#include "unwind/rule.h"

enum {
    CFA_NOP = 0x00,
    CFA_SET_LOC = 0x01,
    CFA_ADVANCE_LOC1 = 0x02,
    CFA_ADVANCE_LOC2 = 0x03,
    CFA_ADVANCE_LOC4 = 0x04,
    CFA_OFFSET_EXTENDED = 0x05,
    CFA_RESTORE_EXTENDED = 0x06,
    CFA_UNDEFINED = 0x07,
    CFA_SAME_VALUE = 0x08,
    CFA_REGISTER = 0x09,
    CFA_REMEMBER_STATE = 0x0a,
    CFA_RESTORE_STATE = 0x0b,
    CFA_DEF_CFA = 0x0c,
    CFA_DEF_CFA_REGISTER = 0x0d,
    CFA_DEF_CFA_OFFSET = 0x0e,
    CFA_DEF_CFA_EXPRESSION = 0x0f,
    CFA_EXPRESSION = 0x10,
    CFA_OFFSET_EXTENDED_SF = 0x11,
    CFA_DEF_CFA_SF = 0x12,
    CFA_DEF_CFA_OFFSET_SF = 0x13,
    CFA_VAL_OFFSET = 0x14,
    CFA_VAL_OFFSET_SF = 0x15,
    CFA_VAL_EXPRESSION = 0x16,
    CFA_GNU_ARGS_SIZE = 0x2e,
    /* These have their first operand in the low bits. */
    CFA_ADVANCE_LOC = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
    CFA_OPERAND = 0x3f,
};

#define MOST_REMEMBERED 4

struct machine {
    const struct fde *fde;
    struct cursor program;
    uintptr_t pc;
    uintptr_t location;
    uintptr_t row_start;
    bool depends_on_pc;
    struct row row;
    struct row initial;
    struct row remembered[MOST_REMEMBERED];
    size_t depth;
};

static struct place place_at(enum place_kind kind, uint64_t base, int64_t offset)
{
    bool valid = base <= BASE_CFA && offset == (int32_t)offset;
    return (struct place){(int32_t)offset, 0, valid ? kind : PLACE_UNKNOWN, base};
}

/* A register's index in a row, or PRESERVED_COUNT if we do not follow it. */
static size_t column(uint64_t number)
{
    static const uint8_t numbers[] = {PRESERVED_REGISTERS};
    size_t i = 0;
    while (i < PRESERVED_COUNT && numbers[i] != number)
        i++;
    return i;
}

static int64_t read_offset(struct machine *machine, bool is_signed)
{
    struct cursor *program = &machine->program;
    uint64_t units = is_signed ? (uint64_t)cursor_sleb(program) : cursor_uleb(program);
    return (int64_t)(units * machine->fde->data_unit);
}

static struct place read_expression(struct machine *machine)
{
    struct cursor *program = &machine->program;
    return expression_place(cursor_take(program, cursor_uleb(program)), machine->pc);
}

static void define_register(struct machine *machine, uint8_t op, uint64_t number)
{
    size_t i = column(number);
    struct place place = {.kind = PLACE_SAME};
    switch (op) {
    case CFA_OFFSET_EXTENDED:
    case CFA_OFFSET_EXTENDED_SF:
        place = place_at(PLACE_MEMORY, BASE_CFA, read_offset(machine, op != CFA_OFFSET_EXTENDED));
        break;
    case CFA_VAL_OFFSET:
    case CFA_VAL_OFFSET_SF:
        place = place_at(PLACE_VALUE, BASE_CFA, read_offset(machine, op != CFA_VAL_OFFSET));
        break;
    case CFA_RESTORE_EXTENDED:
        place = machine->initial.saved[i % PRESERVED_COUNT];
        break;
    case CFA_UNDEFINED:
        place.kind = PLACE_UNDEFINED;
        break;
    case CFA_SAME_VALUE:
        break;
    case CFA_REGISTER:
        place = place_at(PLACE_VALUE, cursor_uleb(&machine->program), 0);
        break;
    case CFA_EXPRESSION:
        place = read_expression(machine);
        place.kind = place.kind == PLACE_VALUE ? PLACE_MEMORY : PLACE_UNKNOWN;
        break;
    case CFA_VAL_EXPRESSION:
        place = read_expression(machine);
        break;
    default:
        machine->program.failed = true;
    }
    if (i < PRESERVED_COUNT)
        machine->row.saved[i] = place;
}

static void define_cfa(struct machine *machine, uint8_t op)
{
    struct cursor *program = &machine->program;
    uint64_t base = machine->row.cfa.base;
    int64_t offset = machine->row.cfa.offset;
    if (op == CFA_DEF_CFA || op == CFA_DEF_CFA_SF || op == CFA_DEF_CFA_REGISTER)
        base = cursor_uleb(program);
    if (op == CFA_DEF_CFA || op == CFA_DEF_CFA_OFFSET)
        offset = (int64_t)cursor_uleb(program);
    else if (op != CFA_DEF_CFA_REGISTER)
        offset = read_offset(machine, true);
    machine->row.cfa = place_at(base < REGISTERS ? PLACE_VALUE : PLACE_UNKNOWN, base, offset);
}

static void execute(struct machine *machine, uint8_t op)
{
    struct cursor *program = &machine->program;
    uint8_t operand = op & CFA_OPERAND;
    switch (op > CFA_OPERAND ? op - operand : op) {
    case CFA_NOP:
        break;
    case CFA_GNU_ARGS_SIZE:
        cursor_uleb(program);
        break;
    case CFA_SET_LOC:
        machine->location = cursor_pointer(program, machine->fde->encoding);
        break;
    case CFA_ADVANCE_LOC:
        machine->location += operand * machine->fde->code_unit;
        break;
    case CFA_ADVANCE_LOC1:
    case CFA_ADVANCE_LOC2:
    case CFA_ADVANCE_LOC4:
        machine->location +=
            cursor_unsigned(program, 1U << (op - CFA_ADVANCE_LOC1)) * machine->fde->code_unit;
        break;
    case CFA_REMEMBER_STATE:
        program->failed |= machine->depth == MOST_REMEMBERED;
        if (!program->failed)
            machine->remembered[machine->depth++] = machine->row;
        break;
    case CFA_RESTORE_STATE:
        program->failed |= machine->depth == 0;
        if (!program->failed)
            machine->row = machine->remembered[--machine->depth];
        break;
    case CFA_DEF_CFA:
    case CFA_DEF_CFA_SF:
    case CFA_DEF_CFA_REGISTER:
    case CFA_DEF_CFA_OFFSET:
    case CFA_DEF_CFA_OFFSET_SF:
        define_cfa(machine, op);
        break;
    case CFA_DEF_CFA_EXPRESSION:
        machine->row.cfa = read_expression(machine);
        machine->depends_on_pc = machine->row.cfa.kind == PLACE_VALUE; /* as in the PLT */
        break;
    case CFA_OFFSET:
        define_register(machine, CFA_OFFSET_EXTENDED, operand);
        break;
    case CFA_RESTORE:
        define_register(machine, CFA_RESTORE_EXTENDED, operand);
        break;
    default:
        define_register(machine, op, cursor_uleb(program));
    }
}

static bool run(struct machine *machine, struct cursor program)
{
    machine->program = program;
    while (cursor_has_more(&machine->program) && machine->location <= machine->pc) {
        machine->row_start = machine->location;
        execute(machine, cursor_unsigned(&machine->program, 1));
    }
    return !machine->program.failed;
}

struct span rule_find(const struct fde *fde, uintptr_t pc, struct rule *rule)
{
    const struct span only_here = {pc, pc + 1};
    *rule = (struct rule){.row.cfa.kind = PLACE_UNKNOWN};
    if (!fde)
        return only_here;
    struct machine machine = {.fde = fde, .pc = pc, .location = fde->code.start, .row = rule->row};
    if (!run(&machine, fde->common_program))
        return only_here;
    machine.initial = machine.row;
    if (!run(&machine, fde->program))
        return only_here;
    *rule = (struct rule){machine.row, fde->code.start, fde->signal_frame};
    if (machine.depends_on_pc)
        return only_here;
    return machine.location > pc ? (struct span){machine.row_start, machine.location}
                                 : (struct span){machine.location, fde->code.end};
}
