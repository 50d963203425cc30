/* Covers what compilers and linkers write: realigned stacks, signal frames and the PLT. */
#include "unwind/rule.h"

enum {
    OP_DEREF = 0x06,
    OP_AND = 0x1a,
    OP_MINUS = 0x1c,
    OP_PLUS = 0x22,
    OP_PLUS_UCONST = 0x23,
    OP_SHL = 0x24,
    OP_GE = 0x2a,
    OP_LIT0 = 0x30,
    OP_BREG0 = 0x70,
};

/* At most one operand depends on a register. It is the first, and the rest are numbers. */
struct operands {
    struct place place;
    int64_t numbers[4];
    size_t count;
};

static bool push(struct operands *operands, int64_t number)
{
    if (operands->count == sizeof operands->numbers / sizeof *operands->numbers)
        return false;
    operands->numbers[operands->count++] = number;
    return true;
}

static bool add(struct operands *operands, int64_t number)
{
    struct place *place = &operands->place;
    if (operands->count)
        return !__builtin_add_overflow(operands->numbers[operands->count - 1], number,
                                       &operands->numbers[operands->count - 1]);
    if (place->kind == PLACE_MEMORY)
        return !__builtin_add_overflow(place->addend, number, &place->addend);
    return !__builtin_add_overflow(place->offset, number, &place->offset);
}

static bool combine(struct operands *operands, uint8_t op)
{
    if (!operands->count)
        return false;
    int64_t right = operands->numbers[--operands->count];
    if (op == OP_PLUS || op == OP_MINUS)
        return add(operands, op == OP_PLUS ? right : -right);
    if (!operands->count)
        return false;
    int64_t *left = &operands->numbers[operands->count - 1];
    if (op == OP_AND)
        *left &= right;
    else if (op == OP_GE)
        *left = *left >= right;
    else if (op == OP_SHL)
        *left = (int64_t)((uint64_t)*left << (right & 63));
    else
        return false;
    return true;
}

static bool apply(struct operands *operands, struct cursor *expression, uintptr_t pc)
{
    struct place *place = &operands->place;
    uint8_t op = cursor_unsigned(expression, 1);
    if (op >= OP_LIT0 && op < OP_LIT0 + 32)
        return push(operands, op - OP_LIT0);
    if (op == OP_BREG0 + REGISTER_PC)
        return push(operands, (int64_t)(pc + cursor_sleb(expression)));
    if (op >= OP_BREG0 && op < OP_BREG0 + REGISTERS) {
        bool first = place->kind == PLACE_UNKNOWN && !operands->count;
        *place = (struct place){.kind = PLACE_VALUE, .base = op - OP_BREG0};
        return first && add(operands, cursor_sleb(expression));
    }
    if (op == OP_DEREF) {
        bool plain = place->kind == PLACE_VALUE && !operands->count;
        place->kind = PLACE_MEMORY;
        return plain;
    }
    if (op == OP_PLUS_UCONST)
        return add(operands, (int64_t)cursor_uleb(expression));
    return combine(operands, op);
}

struct place expression_place(struct cursor expression, uintptr_t pc)
{
    const struct place unknown = {.kind = PLACE_UNKNOWN};
    struct operands operands = {.place = unknown};
    while (cursor_has_more(&expression))
        if (!apply(&operands, &expression, pc))
            return unknown;
    return expression.failed || operands.count ? unknown : operands.place;
}
