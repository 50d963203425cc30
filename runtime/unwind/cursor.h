/* Reads DWARF's encodings from the program's memory. */
#ifndef SFPROF_CURSOR_H
#define SFPROF_CURSOR_H

#include "base/peek.h"

/* A read that fails, or passes `end`, sets `failed` and gives 0. */
struct cursor {
    struct peeker *peeker;
    uintptr_t at;
    uintptr_t end;
    bool failed;
};

enum pointer_encoding {
    POINTER_ABSOLUTE = 0x00,
    POINTER_SIGNED_4 = 0x0b,
    POINTER_FROM_HERE = 0x10,
    POINTER_FROM_TABLE = 0x30,
    POINTER_FORM = 0x0f,
    POINTER_BASE = 0x70,
};

static inline bool cursor_has_more(const struct cursor *cursor)
{
    return !cursor->failed && cursor->at < cursor->end;
}

uint64_t cursor_unsigned(struct cursor *cursor, size_t size);
int64_t cursor_signed(struct cursor *cursor, size_t size);
uint64_t cursor_uleb(struct cursor *cursor);
int64_t cursor_sleb(struct cursor *cursor);
uintptr_t cursor_pointer(struct cursor *cursor, uint8_t encoding);
/* Moves past `size` bytes, and returns a cursor over them. */
struct cursor cursor_take(struct cursor *cursor, uint64_t size);

#endif
