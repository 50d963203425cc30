#include "python/objects.h"

#include "format.h"
#include "python/functions.h"
#include "python/interpreter.h"

#include <string.h>

#define LONGEST_LINE_TABLE (1 << 20)

void objects_begin(struct objects *objects, struct peeker *peeker)
{
    objects->peeker = peeker;
    if (peeker)
        peeker_forget(peeker);
    else
        memset(objects->pages, 0, sizeof objects->pages);
}

static bool is_there(struct objects *objects, uintptr_t address)
{
    uintptr_t page = address / PAGE_BYTES,
              *known = &objects->pages[page % COUNT_OF(objects->pages)];
    if (!page || (*known != page && !peek_probe(address & -sizeof address)))
        return false;
    *known = page;
    return true;
}

/* `size` is from 1 to a page. */
bool objects_read(struct objects *objects, uintptr_t address, void *out, size_t size)
{
    if (objects->peeker)
        return peek(objects->peeker, address, out, size);
    if (!is_there(objects, address) || !is_there(objects, address + size - 1))
        return false;
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)out)[i] = ((const uint8_t *)address)[i];
    return true;
}

uintptr_t objects_word(struct objects *objects, uintptr_t address)
{
    uintptr_t word = 0;
    if (objects->peeker)
        peek_word(objects->peeker, address, &word);
    else if (address % sizeof word == 0 && is_there(objects, address))
        word = *(const volatile uintptr_t *)address;
    return word;
}

static bool has_type(struct objects *objects, uintptr_t object, uintptr_t type)
{
    return objects_word(objects, object + OBJECT_TYPE) == type;
}

/* Python keeps the bytes of a file name that is not UTF-8 as lone surrogates. */
static char *put_character(char *out, uint32_t character)
{
    if (character < 0x80 || (character >= 0xdc80 && character <= 0xdcff)) {
        *out = (char)character;
        return out + 1;
    }
    int more = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
    *out++ = (char)(0xff80 >> more | character >> 6 * more);
    while (more--)
        *out++ = (char)(0x80 | (character >> 6 * more & 0x3f));
    return out;
}

/* As UTF-8, cut to fit. */
static bool read_string(struct objects *objects, uintptr_t string, char *out, size_t size)
{
    enum { WIDTH_SHIFT = 2, COMPACT = 1 << 5, ASCII = 1 << 6, LONGEST_CHARACTER = 4 };
    uintptr_t state = objects_word(objects, string + STRING_STATE);
    size_t length = objects_word(objects, string + OBJECT_LENGTH), width = state >> WIDTH_SHIFT & 7;
    if (!has_type(objects, string, python.symbols.string_type) || !(state & COMPACT) || !width ||
        width > 4)
        return false;
    if (state & ASCII) {
        length = length < size ? length : size - 1;
        out[length] = '\0';
        return !length || objects_read(objects, string + python.layout->ascii_data, out, length);
    }
    const char *end = out + size - LONGEST_CHARACTER;
    for (size_t i = 0; i < length && out < end; i++) {
        uint32_t character = 0;
        if (!objects_read(objects, string + python.layout->unicode_data + i * width, &character,
                          width))
            return false;
        out = put_character(out, character);
    }
    *out = '\0';
    return true;
}

/* A code object's table of lines. */
struct table {
    struct objects *objects;
    uintptr_t next;
    size_t left;
    size_t at;
    size_t filled;
    uint8_t bytes[128];
};

/* -1 at its end. */
static inline int next_byte(struct table *table)
{
    if (table->at == table->filled) {
        size_t size = table->left < sizeof table->bytes ? table->left : sizeof table->bytes;
        if (!size || !objects_read(table->objects, table->next, table->bytes, size))
            return -1;
        table->next += size;
        table->left -= size;
        table->filled = size;
        table->at = 0;
    }
    return table->bytes[table->at++];
}

/* Each of these gives how many lines below the first lies the instruction at `offset` bytes. One
 * that has no line, such as the jump that ends a loop, takes that of the one before. */

/* Up to 3.9: steps in the offset and in the line. In 3.10: lengths, each with its step. */
static int64_t line_from_pairs(struct table *table, int64_t offset, bool lengths)
{
    enum { NO_LINE = -128 };
    int64_t line = 0;
    for (int bytes, step;
         offset >= 0 && (bytes = next_byte(table)) >= 0 && (step = next_byte(table)) >= 0;) {
        offset -= bytes;
        if (lengths ? (int8_t)step != NO_LINE : offset >= 0)
            line += (int8_t)step;
    }
    return line;
}

static int64_t signed_number(struct table *table)
{
    enum { MORE = 64 };
    uint64_t number = 0;
    for (int shift = 0, byte = MORE; byte & MORE && shift < 36 && (byte = next_byte(table)) >= 0;
         shift += 6)
        number |= (uint64_t)(byte & (MORE - 1)) << shift;
    return number & 1 ? -(int64_t)(number >> 1) : (int64_t)(number >> 1);
}

/* From 3.11: entries, of which only the first byte has its top bit set. */
static int64_t line_from_entries(struct table *table, int64_t offset)
{
    enum { ONE_LINE = 10, NO_COLUMNS = 13, LONG = 14 };
    int64_t line = 0;
    for (int byte; offset >= 0 && (byte = next_byte(table)) >= 0;) {
        if (byte < 0x80)
            continue;
        int form = byte >> 3 & 15;
        offset -= 2L * ((byte & 7) + 1);
        if (form == NO_COLUMNS || form == LONG)
            line += signed_number(table);
        else if (form >= ONE_LINE && form < NO_COLUMNS)
            line += form - ONE_LINE;
    }
    return line;
}

/* 0 if it is not known. */
static int64_t find_line(struct objects *objects, uintptr_t code, uintptr_t instruction,
                         int32_t first_line)
{
    const struct python_layout *layout = python.layout;
    uintptr_t bytes = objects_word(objects, code + layout->code_lines);
    struct table table;
    table.objects = objects;
    table.next = bytes + BYTES_DATA;
    table.left = objects_word(objects, bytes + OBJECT_LENGTH);
    table.at = table.filled = 0;
    if (!has_type(objects, bytes, python.symbols.bytes_type) || table.left > LONGEST_LINE_TABLE)
        return 0;
    if (layout->minor <= 10)
        return first_line + line_from_pairs(&table,
                                            (int32_t)instruction * (layout->minor == 10 ? 2L : 1L),
                                            layout->minor == 10);
    /* A frame that is still being made may point anywhere. */
    int64_t offset = (int64_t)(instruction - code - layout->code_size);
    return offset / 2 < (int64_t)objects_word(objects, code + OBJECT_LENGTH)
               ? first_line + line_from_entries(&table, offset)
               : 0;
}

uint64_t objects_locate(struct objects *objects, uintptr_t code, uintptr_t instruction)
{
    const struct python_layout *layout = python.layout;
    int32_t first_line;
    if (!has_type(objects, code, python.symbols.code_type) ||
        !objects_read(objects, code + layout->code_first_line, &first_line, sizeof first_line))
        return 0;
    if (first_line <= 0)
        return SFP_MARK_PYTHON;
    if (!read_string(objects, objects_word(objects, code + layout->code_name), objects->name,
                     sizeof objects->name) ||
        !read_string(objects, objects_word(objects, code + layout->code_file), objects->file,
                     sizeof objects->file))
        return 0;
    uint32_t number = python_function_number(objects->name, objects->file, first_line);
    int64_t line = find_line(objects, code, instruction, first_line);
    return number ? SFP_PYTHON_ADDRESS(number, line > 0 && line < SFP_PYTHON_LINES ? line : 0) : 0;
}
