#include "unwind/fde.h"

/* The address of the last entry that starts at or below `pc`, or 0. */
static uintptr_t search(struct peeker *peeker, uintptr_t table, uintptr_t pc)
{
    struct cursor cursor = {peeker, table, UINTPTR_MAX, false};
    uint8_t version = cursor_unsigned(&cursor, 1);
    uint8_t section_encoding = cursor_unsigned(&cursor, 1);
    uint8_t count_encoding = cursor_unsigned(&cursor, 1);
    uint8_t row_encoding = cursor_unsigned(&cursor, 1);
    cursor_pointer(&cursor, section_encoding);
    size_t high = cursor_pointer(&cursor, count_encoding);
    if (cursor.failed || version != 1 || row_encoding != (POINTER_FROM_TABLE | POINTER_SIGNED_4))
        return 0;
    uintptr_t found = 0;
    for (size_t low = 0; low < high;) {
        size_t middle = low + (high - low) / 2;
        struct {
            int32_t start;
            int32_t entry;
        } row;
        if (!peek(peeker, cursor.at + middle * sizeof row, &row, sizeof row))
            return 0;
        if (table + row.start <= pc) {
            found = table + row.entry;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return found;
}

static struct cursor open_entry(struct peeker *peeker, uintptr_t address)
{
    enum { LONGEST_ENTRY = 1 << 20 };
    struct cursor cursor = {peeker, address, address + LONGEST_ENTRY, false};
    return cursor_take(&cursor, cursor_unsigned(&cursor, 4));
}

/* Reads the common entry (CIE), and tells whether its entries have data of their own. */
static bool read_common(struct cursor cursor, uint32_t id, struct fde *fde)
{
    cursor.failed |= cursor_unsigned(&cursor, 4) != id;
    uint8_t version = cursor_unsigned(&cursor, 1);
    struct cursor letters = cursor;
    while (cursor_unsigned(&cursor, 1))
        ;
    if (version >= 4)
        cursor_take(&cursor, 2); /* the sizes of an address and a segment */
    fde->code_unit = cursor_uleb(&cursor);
    fde->data_unit = cursor_sleb(&cursor);
    cursor.failed |= cursor_uleb(&cursor) != REGISTER_PC;
    fde->encoding = POINTER_ABSOLUTE;
    fde->signal_frame = false;
    bool augmented = cursor_unsigned(&letters, 1) == 'z';
    struct cursor data = cursor_take(&cursor, augmented ? cursor_uleb(&cursor) : 0);
    for (uint8_t letter; augmented && (letter = cursor_unsigned(&letters, 1));) {
        if (letter == 'R')
            fde->encoding = cursor_unsigned(&data, 1);
        else if (letter == 'P')
            cursor_pointer(&data, cursor_unsigned(&data, 1) & POINTER_FORM);
        else if (letter == 'L')
            cursor_unsigned(&data, 1);
        else if (letter == 'S')
            fde->signal_frame = true;
    }
    cursor.failed |= data.failed;
    fde->common_program = cursor;
    return augmented;
}

/* `cursor` is just past the entry's pointer to its common one. */
static bool read_entry(struct cursor cursor, bool augmented, uintptr_t bias, uintptr_t pc,
                       struct fde *fde)
{
    fde->code.start = bias + cursor_pointer(&cursor, fde->encoding);
    fde->code.end = fde->code.start + cursor_pointer(&cursor, fde->encoding & POINTER_FORM);
    if (augmented)
        cursor_take(&cursor, cursor_uleb(&cursor));
    fde->program = cursor;
    return !cursor.failed && !fde->common_program.failed && span_holds(fde->code, pc);
}

bool fde_find(struct peeker *peeker, uintptr_t table, uintptr_t pc, struct fde *fde)
{
    struct cursor cursor = open_entry(peeker, search(peeker, table, pc));
    uintptr_t here = cursor.at;
    uintptr_t common = here - cursor_unsigned(&cursor, 4);
    return !cursor.failed &&
           read_entry(cursor, read_common(open_entry(peeker, common), 0, fde), 0, pc, fde);
}

/* The section has no index, but the unwinder remembers the rules that it has found. */
bool fde_find_in_debug_frame(struct peeker *peeker, struct span section, uintptr_t bias,
                             uintptr_t pc, struct fde *fde)
{
    const struct __attribute__((packed)) {
        uint32_t length;
        uint32_t common; /* an offset in the section; UINT32_MAX in a common entry itself */
        uint64_t start;  /* 0 for code that the linker dropped */
        uint64_t size;
    } * entry;
    for (uintptr_t at = section.start; at + sizeof *entry <= section.end;
         at += sizeof entry->length + entry->length) {
        entry = (const void *)at;
        if (entry->common == UINT32_MAX || !entry->start || pc - bias - entry->start >= entry->size)
            continue;
        peeker->tables = section;
        struct cursor cursor = open_entry(peeker, at);
        uintptr_t common = section.start + cursor_unsigned(&cursor, 4);
        return read_entry(cursor, read_common(open_entry(peeker, common), UINT32_MAX, fde), bias,
                          pc, fde);
    }
    return false;
}
