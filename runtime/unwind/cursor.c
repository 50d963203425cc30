#include "unwind/cursor.h"

struct cursor cursor_take(struct cursor *cursor, uint64_t size)
{
    cursor->failed |= size > cursor->end - cursor->at;
    struct cursor part = *cursor;
    if (!cursor->failed)
        cursor->at += size;
    part.end = cursor->at;
    return part;
}

uint64_t cursor_unsigned(struct cursor *cursor, size_t size)
{
    uint64_t value = 0;
    struct cursor part = cursor_take(cursor, size);
    cursor->failed = part.failed || !peek(cursor->peeker, part.at, &value, size);
    return cursor->failed ? 0 : value;
}

static int64_t extend_sign(uint64_t value, size_t bits)
{
    return bits < 64 ? (int64_t)(value << (64 - bits)) >> (64 - bits) : (int64_t)value;
}

int64_t cursor_signed(struct cursor *cursor, size_t size)
{
    return extend_sign(cursor_unsigned(cursor, size), 8 * size);
}

static uint64_t read_leb(struct cursor *cursor, size_t *bits)
{
    uint64_t value = 0, byte;
    do {
        byte = cursor_unsigned(cursor, 1);
        value |= (byte & 0x7f) << *bits;
        *bits += 7;
    } while (byte & 0x80 && *bits < 64);
    return value;
}

uint64_t cursor_uleb(struct cursor *cursor)
{
    size_t bits = 0;
    return read_leb(cursor, &bits);
}

int64_t cursor_sleb(struct cursor *cursor)
{
    size_t bits = 0;
    uint64_t value = read_leb(cursor, &bits);
    return extend_sign(value, bits);
}

uintptr_t cursor_pointer(struct cursor *cursor, uint8_t encoding)
{
    enum { SIZE = 7, SIGNED = 8, LEB = 1 };
    static const uint8_t sizes[SIZE + 1] = {sizeof(uintptr_t), 0, 2, 4, 8};
    uintptr_t base = (encoding & POINTER_BASE) == POINTER_FROM_HERE ? cursor->at : 0;
    size_t size = sizes[encoding & SIZE];
    if ((encoding & SIZE) == LEB)
        return base + (encoding & SIGNED ? (uint64_t)cursor_sleb(cursor) : cursor_uleb(cursor));
    if (!size || (encoding & POINTER_BASE) > POINTER_FROM_HERE) {
        cursor->failed = true;
        return 0;
    }
    return base + (encoding & SIGNED ? (uint64_t)cursor_signed(cursor, size)
                                     : cursor_unsigned(cursor, size));
}
