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
static bool read_common(struct cursor cursor, struct fde *fde)
{
    cursor.failed |= cursor_unsigned(&cursor, 4) != 0;
    cursor_unsigned(&cursor, 1); /* version */
    struct cursor letters = cursor;
    while (cursor_unsigned(&cursor, 1))
        ;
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

bool fde_find(struct peeker *peeker, uintptr_t table, uintptr_t pc, struct fde *fde)
{
    struct cursor cursor = open_entry(peeker, search(peeker, table, pc));
    uintptr_t here = cursor.at;
    uintptr_t common = here - cursor_unsigned(&cursor, 4);
    if (cursor.failed)
        return false;
    bool augmented = read_common(open_entry(peeker, common), fde);
    fde->code.start = cursor_pointer(&cursor, fde->encoding);
    fde->code.end = fde->code.start + cursor_pointer(&cursor, fde->encoding & POINTER_FORM);
    if (augmented)
        cursor_take(&cursor, cursor_uleb(&cursor));
    fde->program = cursor;
    return !cursor.failed && !fde->common_program.failed && span_holds(fde->code, pc);
}
