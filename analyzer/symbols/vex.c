#include "symbols/vex.h"

#include <string.h>

enum { VEX_2 = 0xc5, VEX_3 = 0xc4, EVEX = 0x62, LONGEST = 15 };
enum { MAP_0F = 1, MAP_0F38 = 2, MAP_0F3A = 3 };
enum { PREFIX_F3 = 2 };

static enum operation classify(unsigned map, unsigned prefix, unsigned opcode)
{
    /* sqrt, add, mul, sub, min, div, max */
    if (map == MAP_0F && opcode && strchr("\x51\x58\x59\x5c\x5d\x5e\x5f", (int)opcode))
        return prefix >= PREFIX_F3 ? OPERATION_SCALAR : OPERATION_PACKED;
    /* Fused multiply-adds fill the ends of three rows, where the scalar ones are odd from 9 on. */
    if (map == MAP_0F38 && opcode >= 0x96 && opcode <= 0xbf && opcode % 16 >= 6)
        return opcode % 16 >= 9 && opcode % 2 ? OPERATION_SCALAR : OPERATION_PACKED;
    return OPERATION_OTHER;
}

/* Of the ModRM byte, with any SIB byte and displacement. */
static size_t operand_size(const uint8_t *modrm)
{
    unsigned mode = modrm[0] >> 6, base = modrm[0] & 7;
    if (mode == 3)
        return 1;
    bool absolute = mode == 0 && (base == 4 ? modrm[1] & 7 : base) == 5;
    return 1 + (base == 4) + (mode == 1) + (mode == 2 || absolute ? 4 : 0);
}

bool vex_decode(const uint8_t *code, size_t size, struct step *step)
{
    uint8_t bytes[LONGEST] = {0};
    memcpy(bytes, code, size < LONGEST ? size : LONGEST);
    size_t head = bytes[0] == VEX_2 ? 2 : bytes[0] == VEX_3 ? 3 : bytes[0] == EVEX ? 4 : 0;
    if (head == 0)
        return false;
    unsigned map = head == 2 ? MAP_0F : bytes[1] & 7, opcode = bytes[head];
    bool has_constant =
        map == MAP_0F3A ||
        (map == MAP_0F && opcode && strchr("\x70\x71\x72\x73\xc2\xc4\xc5\xc6", (int)opcode));
    bool is_vzero = map == MAP_0F && opcode == 0x77;
    size_t length = head + 1 + (is_vzero ? 0 : operand_size(bytes + head + 1)) + has_constant;
    if (length > size)
        return false;
    step->size = (uint16_t)length;
    step->operation = classify(map, bytes[head == 2 ? 1 : 2] & 3, opcode);
    return true;
}
