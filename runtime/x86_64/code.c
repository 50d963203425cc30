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

static uintptr_t through_plt(struct peeker *peeker, uintptr_t target)
{
    uintptr_t at = target;
    skip_endbr(peeker, &at);
    skip(peeker, &at, 0xf2, 1); /* bnd */
    if (skip(peeker, &at, GROUP_5 | JUMP_RELATIVE << 8, 2))
        peek_word(peeker, relative(peeker, at + 4), &target);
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

size_t code_frame_size(struct peeker *peeker, uintptr_t function)
{
    uintptr_t at = function;
    skip_endbr(peeker, &at);
    bool chain = skip(peeker, &at, 0x5241, 2);
    if (skip(peeker, &at, CALL_DIRECT, 1) || skip(peeker, &at, GROUP_5 | CALL_RELATIVE << 8, 2))
        at += chain ? 6 : 4;               /* __fentry__ */
    if (!skip(peeker, &at, 0xe5894855, 4)) /* push %rbp; mov %rsp, %rbp */
        return 0;
    size_t size = 8;
    for (uint32_t push = 0x5741; push >= 0x5441; push -= 0x100) /* %r15 to %r12 */
        size += skip(peeker, &at, push, 2) ? 8 : 0;
    size += skip(peeker, &at, 0x53, 1) ? 8 : 0; /* %rbx */
    size += skip(peeker, &at, 0x50, 1) ? 8 : 0; /* %rax, as padding */
    uint32_t locals = 0;
    if (skip(peeker, &at, 0xec8348, 3)) /* sub $n, %rsp */
        peek(peeker, at, &locals, 1);
    else if (skip(peeker, &at, 0xec8148, 3))
        peek(peeker, at, &locals, 4);
    else if (skip(peeker, &at, 0x80c48348, 4)) /* add $-128, %rsp */
        locals = 128;
    return size + locals;
}

bool code_frame_varies(struct peeker *peeker, uintptr_t function, uintptr_t pc)
{
    enum { LONGEST = 8192, SUB = 0x29, MOV = 0x89, MOV_FROM_RBP = 0xec8948, AND_RSP = 0xe48148 };
    uint32_t last_three = 0;
    for (uintptr_t at = function; at < pc; at++) {
        uint8_t byte;
        if (pc - function > LONGEST || !peek(peeker, at, &byte, 1))
            return true;
        last_three = last_three >> 8 | (uint32_t)byte << 16;
        uint8_t opcode = last_three >> 8;
        bool register_to_rsp = (last_three & 0xc700fb) == 0xc40048;
        if ((register_to_rsp && (opcode == SUB || opcode == MOV) && last_three != MOV_FROM_RBP) ||
            (last_three & ~0x200U) == AND_RSP)
            return true;
    }
    return false;
}
