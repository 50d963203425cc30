/* Where CPython keeps what the runtime reads, in the usual 64-bit build of each version. A test
 * compares the table with the headers of the versions that are installed. */
#ifndef SFPROF_PYTHON_LAYOUT_H
#define SFPROF_PYTHON_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>

/* The same in every version. */
enum {
    OBJECT_TYPE = 8,
    OBJECT_LENGTH = 16, /* of bytes and of a string */
    TYPE_BASIC_SIZE = 32,
    BYTES_DATA = 32,
    STRING_STATE = 32,
    THREAD_NEXT = 8,
    /* The least `owner` of a frame that only marks an entry into the interpreter, from 3.12. */
    OWNER_OF_ENTRY = 3,
    REFERENCE_TAGS = 3, /* the low bits of a frame's reference to its code, from 3.14 */
};

/* Offsets in bytes. */
struct python_layout {
    uint16_t minor;
    /* Of the first thread in an interpreter. From 3.13, where _PyRuntime holds that offset. */
    uint16_t threads;
    uint16_t thread_id;
    uint16_t thread_frame; /* in 3.11 and 3.12, that of the _PyCFrame */
    uint16_t cframe_frame;
    uint16_t frame_caller;
    uint16_t frame_code;
    uint16_t frame_instruction;
    uint16_t frame_entry; /* `is_entry` in 3.11, and then `owner` */
    uint16_t code_name;
    uint16_t code_file;
    uint16_t code_first_line;
    uint16_t code_lines;
    uint16_t code_size; /* from 3.11 the instructions follow */
    uint16_t ascii_data;
    uint16_t unicode_data;
};

static const struct python_layout python_layouts[] = {
    {6, 8, 152, 24, 0, 24, 32, 120, 0, 104, 96, 36, 112, 144, 48, 72},
    {7, 8, 176, 24, 0, 24, 32, 104, 0, 104, 96, 36, 112, 144, 48, 72},
    {8, 8, 176, 24, 0, 24, 32, 104, 0, 112, 104, 40, 120, 176, 48, 72},
    {9, 8, 176, 24, 0, 24, 32, 104, 0, 112, 104, 40, 120, 176, 48, 72},
    {10, 8, 176, 24, 0, 24, 32, 96, 0, 112, 104, 40, 120, 176, 48, 72},
    {11, 16, 152, 56, 8, 48, 32, 56, 68, 128, 112, 72, 136, 184, 48, 72},
    {12, 72, 136, 56, 0, 8, 0, 56, 70, 128, 112, 68, 136, 192, 40, 56},
    {13, 72, 152, 72, 0, 8, 0, 56, 70, 128, 112, 68, 136, 200, 40, 56},
    {14, 72, 152, 72, 0, 8, 0, 56, 74, 128, 112, 68, 136, 208, 40, 56},
};

static inline bool layout_has_cframe(const struct python_layout *layout)
{
    return layout->minor == 11 || layout->minor == 12;
}

#endif
