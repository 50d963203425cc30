/* Checks the runtime's table against the headers of one Python, where the compiler can find them.
 */
#if __has_include(<Python.h>)
#define Py_BUILD_CORE 1
#include <Python.h>

#include <frameobject.h>
#define MINOR PY_MINOR_VERSION
#if MINOR == 8
#include <internal/pycore_pystate.h>
#elif MINOR >= 9
#include <internal/pycore_interp.h>
#endif
#if MINOR >= 11
#include <internal/pycore_frame.h>
#include <internal/pycore_runtime.h>
#endif
#if MINOR >= 14
#include <internal/pycore_interpframe_structs.h>
#endif

#include "python/layout.h"

#include <stddef.h>

static const struct python_layout real = {
    .minor = MINOR,
#if MINOR >= 13
    .threads = offsetof(_PyRuntimeState, debug_offsets.interpreter_state.threads_head),
    .thread_frame = offsetof(PyThreadState, current_frame),
    .frame_code = offsetof(_PyInterpreterFrame, f_executable),
    .frame_instruction = offsetof(_PyInterpreterFrame, instr_ptr),
#elif MINOR >= 11
    .threads = offsetof(PyInterpreterState, threads.head),
    .thread_frame = offsetof(PyThreadState, cframe),
    .cframe_frame = offsetof(_PyCFrame, current_frame),
    .frame_code = offsetof(_PyInterpreterFrame, f_code),
    .frame_instruction = offsetof(_PyInterpreterFrame, prev_instr),
#else
    .threads = offsetof(PyInterpreterState, tstate_head),
    .thread_frame = offsetof(PyThreadState, frame),
    .frame_code = offsetof(PyFrameObject, f_code),
    .frame_instruction = offsetof(PyFrameObject, f_lasti),
#endif
#if MINOR >= 12
    .frame_entry = offsetof(_PyInterpreterFrame, owner),
#elif MINOR == 11
    .frame_entry = offsetof(_PyInterpreterFrame, is_entry),
#endif
#if MINOR >= 11
    .frame_caller = offsetof(_PyInterpreterFrame, previous),
    .code_name = offsetof(PyCodeObject, co_qualname),
    .code_size = offsetof(PyCodeObject, co_code_adaptive),
#else
    .frame_caller = offsetof(PyFrameObject, f_back),
    .code_name = offsetof(PyCodeObject, co_name),
    .code_size = sizeof(PyCodeObject),
#endif
#if MINOR >= 10
    .code_lines = offsetof(PyCodeObject, co_linetable),
#else
    .code_lines = offsetof(PyCodeObject, co_lnotab),
#endif
    .thread_id = offsetof(PyThreadState, thread_id),
    .code_file = offsetof(PyCodeObject, co_filename),
    .code_first_line = offsetof(PyCodeObject, co_firstlineno),
    .ascii_data = sizeof(PyASCIIObject),
    .unicode_data = sizeof(PyCompactUnicodeObject),
};

#define SAME(ours, theirs) _Static_assert((size_t)(ours) == (size_t)(theirs), #ours)
SAME(OBJECT_TYPE, offsetof(PyObject, ob_type));
SAME(OBJECT_LENGTH, offsetof(PyVarObject, ob_size));
SAME(OBJECT_LENGTH, offsetof(PyASCIIObject, length));
SAME(TYPE_BASIC_SIZE, offsetof(PyTypeObject, tp_basicsize));
SAME(BYTES_DATA, offsetof(PyBytesObject, ob_sval));
SAME(STRING_STATE, offsetof(PyASCIIObject, state));
SAME(THREAD_NEXT, offsetof(PyThreadState, next));
#if MINOR >= 14
SAME(OWNER_OF_ENTRY, FRAME_OWNED_BY_INTERPRETER);
#elif MINOR >= 12
SAME(OWNER_OF_ENTRY, FRAME_OWNED_BY_CSTACK);
#endif

int main(void)
{
    for (size_t i = 0; i < sizeof python_layouts / sizeof *python_layouts; i++)
        if (memcmp(&python_layouts[i], &real, sizeof real) == 0)
            return 0;
    for (size_t i = 0; i < sizeof real / sizeof real.minor; i++)
        fprintf(stderr, "%u, ", ((const uint16_t *)&real)[i]);
    return 1;
}
#endif
