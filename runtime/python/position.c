/* A thread that has called out of the interpreter has whole frames, and only it changes them. So
 * they are read with no check, as the interpreter's own tracemalloc reads them from malloc. */
#include "python/position.h"

#include "python/interpreter.h"
#include "unwind/stack.h"

static uintptr_t field(uintptr_t object, uintptr_t offset)
{
    return object ? *(const uintptr_t *)(object + offset) : 0;
}

uint64_t python_position(void)
{
    const struct python_layout *layout = LOAD(python.layout);
    /* As the interpreter ends, it frees the frames of threads that are still running. */
    if (!layout || !python.symbols.is_initialized())
        return 0;
    uintptr_t frame = field(python.symbols.own_state(), layout->thread_frame);
    if (layout_has_cframe(layout))
        frame = field(frame, layout->cframe_frame);
    uint64_t hash = 1;
    for (int i = 0; frame && i < MOST_FRAMES; i++) {
        uintptr_t code = field(frame, layout->frame_code) & ~(uintptr_t)REFERENCE_TAGS;
        /* A code object that was freed may have left its address to another. */
        hash = scramble(hash + code) + field(code, layout->code_file);
        hash = scramble(hash) + field(code, layout->code_name);
        hash = scramble(hash) + field(frame, layout->frame_instruction);
        frame = field(frame, layout->frame_caller);
    }
    return frame ? 0 : scramble(hash) | 1;
}
