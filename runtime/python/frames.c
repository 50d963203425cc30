#include "python/frames.h"

#include "python/interpreter.h"

#include <string.h>

#define MOST_THREADS 4096
#define MOST_STEPS 2048

/* The innermost frame of a thread state, if that is the thread's; or 0. */
static uintptr_t frame_of(struct objects *objects, uintptr_t state, uintptr_t thread_id)
{
    const struct python_layout *layout = python.layout;
    if (!state || objects_word(objects, state + layout->thread_id) != thread_id)
        return 0;
    uintptr_t frame = objects_word(objects, state + layout->thread_frame);
    return layout_has_cframe(layout) ? objects_word(objects, frame + layout->cframe_frame) : frame;
}

/* Other threads' states may be freed at any moment, so the list is always copied. A state has its
 * creator's id until its own thread starts, and no frame. */
static uintptr_t find_state(struct objects *objects, uintptr_t thread_id, struct peeker *peeker)
{
    objects_begin(objects, peeker);
    uintptr_t interpreter = python.symbols.interpreter();
    uintptr_t state = interpreter ? objects_word(objects, interpreter + python.threads) : 0;
    for (int i = 0; state && i < MOST_THREADS; i++) {
        if (frame_of(objects, state, thread_id))
            return state;
        state = objects_word(objects, state + THREAD_NEXT);
    }
    return 0;
}

static uintptr_t innermost_frame(struct python_reader *reader, uintptr_t thread_id,
                                 struct peeker *peeker)
{
    struct objects *objects = &reader->objects;
    /* As the interpreter ends, it frees the frames of threads that are still running. */
    bool in_place = python.reads_in_place && thread_id == machine_thread_id() &&
                    python.symbols.is_initialized();
    struct peeker *copier = in_place ? NULL : peeker;
    objects_begin(objects, copier);
    uintptr_t frame = frame_of(objects, reader->state, thread_id);
    if (frame)
        return frame;
    reader->state = find_state(objects, thread_id, peeker);
    objects_begin(objects, copier);
    return frame_of(objects, reader->state, thread_id);
}

static uintptr_t code_of(struct objects *objects, uintptr_t frame)
{
    return objects_word(objects, frame + python.layout->frame_code) & ~(uintptr_t)REFERENCE_TAGS;
}

static uintptr_t instruction_of(struct objects *objects, uintptr_t frame)
{
    return objects_word(objects, frame + python.layout->frame_instruction);
}

static uint64_t locate(struct python_reader *reader, uintptr_t frame)
{
    uintptr_t code = code_of(&reader->objects, frame);
    uintptr_t instruction = instruction_of(&reader->objects, frame);
    __auto_type known = &reader->located[scramble(code + instruction) % COUNT_OF(reader->located)];
    if (known->code != code || known->instruction != instruction) {
        known->code = code;
        known->instruction = instruction;
        known->address = objects_locate(&reader->objects, code, instruction);
    }
    return known->address;
}

/* As in native code, a function that calls itself keeps each of its lines once. */
static bool repeats(const struct python_reader *reader, uint64_t address)
{
    for (size_t i = reader->count;
         i-- > 0 && SFP_PYTHON_FUNCTION_OF(reader->frames[i]) == SFP_PYTHON_FUNCTION_OF(address);)
        if (reader->frames[i] == address)
            return true;
    return false;
}

/* Returns false if it did not get to the outermost frame. */
static bool read_frames(struct python_reader *reader, uintptr_t frame)
{
    const struct python_layout *layout = python.layout;
    memset(reader->located, 0, sizeof reader->located);
    reader->count = reader->calls = 0;
    for (int i = 0; frame && i < MOST_STEPS && reader->count + 2 <= COUNT_OF(reader->frames); i++) {
        /* Up to 3.10 each frame has a call of the evaluator. In 3.11 the first of a call is marked,
         * and later versions put a frame with no code before it. */
        uint8_t entry = 1;
        if (layout->frame_entry &&
            !objects_read(&reader->objects, frame + layout->frame_entry, &entry, 1))
            return false;
        bool ends_call = layout->minor >= 12 ? entry >= OWNER_OF_ENTRY : entry;
        uint64_t address =
            layout->minor >= 12 && ends_call ? SFP_MARK_PYTHON : locate(reader, frame);
        if (!address)
            return false;
        if (address != SFP_MARK_PYTHON && !repeats(reader, address))
            reader->frames[reader->count++] = address;
        if (ends_call) {
            reader->frames[reader->count++] = 0;
            reader->calls++;
        }
        frame = objects_word(&reader->objects, frame + layout->frame_caller);
    }
    return !frame;
}

static void push(struct stack *stack, uint64_t address, uintptr_t pointer)
{
    if (stack->depth < MOST_FRAMES)
        stack_push(stack, address, pointer);
    else if (stack->depth == MOST_FRAMES)
        stack_cut(stack);
}

/* Adds the frames of so many calls of the evaluator, from `*next` on. */
static void push_calls(struct stack *stack, const struct python_reader *reader, size_t *next,
                       int64_t calls, uintptr_t pointer)
{
    for (; calls > 0 && *next < reader->count; ++*next)
        if (reader->frames[*next])
            push(stack, reader->frames[*next], pointer);
        else
            calls--;
}

/* Moves a stack's frames from `first` on to `native`, and counts those of the evaluator. */
static int64_t set_aside(struct stack *stack, size_t first, struct stack *native)
{
    int64_t evaluators = 0;
    native->depth = 0;
    for (size_t i = first; i < stack->depth; i++) {
        evaluators += stack->addresses[i] == STACK_EVALUATOR;
        stack_push(native, stack->addresses[i], stack->pointers[i]);
    }
    stack->depth = first;
    return evaluators;
}

/* The index of the outermost of the interpreter's frames from `first` on, or the depth. */
static size_t outermost_folded(const struct stack *stack, size_t first)
{
    for (size_t i = stack->depth; i-- > first;)
        if (stack_is_folded(stack->addresses[i]))
            return i;
    return stack->depth;
}

void python_add_frames(struct python_reader *reader, struct stack *stack, size_t first, bool whole,
                       uintptr_t thread_id, struct peeker *peeker)
{
    if (!LOAD(python.layout))
        return;
    size_t outermost = outermost_folded(stack, first);
    bool was_cut = stack->cut, has_folded = outermost < stack->depth;
    if (!has_folded && !was_cut)
        return;
    bool all_read = read_frames(reader, innermost_frame(reader, thread_id, peeker));
    bool no_frames = all_read && reader->count == reader->calls;
    const struct stack *native = &reader->native;
    int64_t evaluators = set_aside(stack, first, &reader->native);
    /* The innermost evaluator may have no frame yet, and one whose code the compiler moved away is
     * not recognised. So where both ends are known, they are paired from the outside. */
    int64_t surplus = whole && all_read ? (int64_t)reader->calls - evaluators : 0;
    size_t next = 0;
    for (size_t i = 0; i < native->depth; i++) {
        uint64_t address = native->addresses[i];
        bool is_outermost = has_folded && first + i == outermost;
        size_t depth = stack->depth;
        if (address == STACK_EVALUATOR || (is_outermost && !evaluators)) {
            push_calls(stack, reader, &next, surplus + (evaluators > 0), native->pointers[i]);
            surplus = smaller(surplus + 1, 0);
        }
        if (is_outermost && no_frames && whole)
            push(stack, SFP_MARK_PYTHON_START, native->pointers[i]);
        else if (stack->depth == depth && !(stack_is_folded(address) && depth > first &&
                                            sfp_is_python(stack->addresses[depth - 1])))
            push(stack, stack_is_folded(address) ? SFP_MARK_PYTHON : address, native->pointers[i]);
        if (!all_read && next == reader->count && address == STACK_EVALUATOR)
            break;
    }
    /* The Python callers are known even where native ones were lost. */
    if (was_cut)
        push_calls(stack, reader, &next, INT64_MAX, 0);
    if (!all_read && stack->depth <= MOST_FRAMES &&
        (!stack->depth || stack->addresses[stack->depth - 1] != SFP_MARK_CUT))
        stack_cut(stack);
}
