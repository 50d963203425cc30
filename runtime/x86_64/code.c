#include "unwind/code.h"

enum { CALL_DIRECT = 0xe8, GROUP_5 = 0xff, CALL_RELATIVE = 0x15, JUMP_RELATIVE = 0x25 };

/* Moves past `size` bytes of code if they are `bytes`, the first one lowest. */
static bool skip(struct peeker *peeker, uintptr_t *at, uint32_t bytes, size_t size)
{
    uint32_t found = 0;
    if (!peek(peeker, *at, &found, size) || found != bytes)
        return false;
    *at += size;
    return true;
}

static void skip_endbr(struct peeker *peeker, uintptr_t *at)
{
    skip(peeker, at, 0xfa1e0ff3, 4);
}

/* The address named by the displacement that ends at `end`. */
static uintptr_t relative(struct peeker *peeker, uintptr_t end)
{
    int32_t displacement = 0;
    peek(peeker, end - 4, &displacement, 4);
    return end + displacement;
}

/* The word through which a PLT stub jumps, or 0 if the code is no stub. */
static uintptr_t stub_slot(struct peeker *peeker, uintptr_t at)
{
    skip_endbr(peeker, &at);
    if (skip(peeker, &at, 0xbb41, 2)) /* mold's start with mov $index, %r11d */
        at += 4;
    skip(peeker, &at, 0xf2, 1); /* bnd */
    return skip(peeker, &at, GROUP_5 | JUMP_RELATIVE << 8, 2) ? relative(peeker, at + 4) : 0;
}

bool code_is_stub(struct peeker *peeker, uintptr_t pc)
{
    return stub_slot(peeker, pc);
}

static uintptr_t through_plt(struct peeker *peeker, uintptr_t target)
{
    peek_word(peeker, stub_slot(peeker, target), &target);
    return target;
}

static unsigned indirect_call_size(uint8_t modrm, uint8_t sib)
{
    unsigned mode = modrm >> 6, base = modrm & 7;
    if ((modrm >> 3 & 7) != 2)
        return 0;
    if (mode == 3)
        return 2;
    bool absolute = mode == 0 && (base == 4 ? sib & 7 : base) == 5;
    return 2 + (base == 4) + (mode == 1) + (mode == 2 || absolute ? 4 : 0);
}

bool code_follows_call(struct peeker *peeker, uintptr_t address, uintptr_t *target)
{
    uint8_t bytes[8];
    if (!peek(peeker, address - 7, bytes, sizeof bytes))
        return false;
    const uint8_t *end = bytes + 7;
    *target = 0;
    if (end[-6] == GROUP_5 && end[-5] == CALL_RELATIVE)
        return peek_word(peeker, relative(peeker, address), target);
    if (end[-5] == CALL_DIRECT && peek(peeker, relative(peeker, address), bytes, 1)) {
        *target = through_plt(peeker, relative(peeker, address));
        return true;
    }
    for (unsigned size = 2; size <= 7; size++) {
        const uint8_t *call = end - size;
        if (call[0] == GROUP_5 && indirect_call_size(call[1], call[2]) == size)
            return true;
    }
    return false;
}

int code_undeclared_push(struct peeker *peeker, uintptr_t function, uintptr_t pc)
{
    enum { PUSH_R10 = 0x5241, POP_R10 = 0x5a41, ADDR32 = 0x67, ENDBR_PUSH_CALL = 4 + 2 + 6 };
    if (pc - function > ENDBR_PUSH_CALL)
        return 0;
    uintptr_t at = pc - 2;
    bool at_call =
        skip(peeker, &at, PUSH_R10, 2) &&
        (skip(peeker, &at, CALL_DIRECT, 1) || skip(peeker, &at, ADDR32 | CALL_DIRECT << 8, 2) ||
         skip(peeker, &at, GROUP_5 | CALL_RELATIVE << 8, 2));
    return at_call || skip(peeker, &pc, POP_R10, 2) ? 8 : 0;
}

/* The first fixed number of bytes that the code takes from %rsp, or 0. */
static uint32_t first_reservation(struct peeker *peeker, uintptr_t at, uintptr_t end)
{
    for (uint32_t size = 0; at < end; at++) {
        if (skip(peeker, &at, 0x80c48348, 4)) /* add $-128, %rsp */
            return 128;
        bool is_short = skip(peeker, &at, 0xec8348, 3); /* sub $n, %rsp */
        if (is_short || skip(peeker, &at, 0xec8148, 3))
            return peek(peeker, at, &size, is_short ? 1 : 4) ? size : 0;
    }
    return 0;
}

/* gcc mixes the body's first instructions into the prologue, so we look for its parts. */
size_t code_frame_size(struct peeker *peeker, uintptr_t function, uintptr_t pc, size_t saved)
{
    enum { LONGEST_PROLOGUE = 256, ALIGNMENT = 16, RETURN_ADDRESS = 8, MOV_TO_RBP = 0xe58948 };
    uintptr_t at = function;
    for (; !skip(peeker, &at, MOV_TO_RBP, 3); at++)
        if (at >= pc || at - function > LONGEST_PROLOGUE)
            return 0;
    uintptr_t end = pc - at < LONGEST_PROLOGUE ? pc : at + LONGEST_PROLOGUE;
    size_t size = saved + first_reservation(peeker, at, end);
    uintptr_t target;
    if ((size + RETURN_ADDRESS) % ALIGNMENT == 0 || !code_follows_call(peeker, pc, &target))
        return size;
    /* A prologue leaves the stack aligned for calls, so that was room for arguments. */
    return (saved + RETURN_ADDRESS) % ALIGNMENT ? saved + sizeof pc : saved;
}

bool code_frame_varies(struct peeker *peeker, uintptr_t function, uintptr_t pc)
{
    enum { LONGEST = 8192, SUB = 0x29, MOV = 0x89, MOV_FROM_RBP = 0xec8948, AND_RSP = 0xe48148 };
    enum { PROBE = 0x240c83 }; /* or $0, (%rsp): the frame is made a page at a time */
    uint32_t last_three = 0;
    for (uintptr_t at = function; at < pc; at++) {
        uint8_t byte;
        if (pc - function > LONGEST || !peek(peeker, at, &byte, 1))
            return true;
        last_three = last_three >> 8 | (uint32_t)byte << 16;
        uint8_t opcode = last_three >> 8;
        bool register_to_rsp = (last_three & 0xc700fb) == 0xc40048;
        if ((register_to_rsp && (opcode == SUB || opcode == MOV) && last_three != MOV_FROM_RBP) ||
            (last_three & ~0x200U) == AND_RSP || last_three == PROBE)
            return true;
    }
    return false;
}
