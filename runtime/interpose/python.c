/* Finds CPython among what came with the program. The loader binds these names, or leaves them 0,
 * so that other programs pay nothing. */
#include "process.h"
#include "python/interpreter.h"

#define WEAK __attribute__((weak, visibility("default")))

WEAK const char *Py_GetVersion(void);
WEAK int Py_IsInitialized(void);
WEAK uintptr_t PyInterpreterState_Head(void);
WEAK uintptr_t PyInterpreterState_Main(void); /* from 3.7 */
WEAK uintptr_t PyGILState_GetThisThreadState(void);
WEAK extern const char PyCode_Type[];
WEAK extern const char PyUnicode_Type[];
WEAK extern const char PyBytes_Type[];
WEAK extern const char _PyRuntime[];
WEAK void _PyEval_EvalFrameDefault(void);
WEAK void PyEval_EvalFrameEx(void);

__attribute__((constructor)) static void find_python(void)
{
    if (!Py_GetVersion || !process_start())
        return;
    const struct python_symbols symbols = {
        .version = Py_GetVersion(), /* which may be called before the interpreter starts */
        .evaluator =
            (uintptr_t)(_PyEval_EvalFrameDefault ? _PyEval_EvalFrameDefault : PyEval_EvalFrameEx),
        .code_type = (uintptr_t)PyCode_Type,
        .string_type = (uintptr_t)PyUnicode_Type,
        .bytes_type = (uintptr_t)PyBytes_Type,
        .runtime = (uintptr_t)_PyRuntime,
        .is_initialized = Py_IsInitialized,
        .own_state = PyGILState_GetThisThreadState,
        .interpreter = PyInterpreterState_Main ? PyInterpreterState_Main : PyInterpreterState_Head,
    };
    uint64_t mask = signals_block();
    python_attach(&symbols);
    signals_restore(mask);
}
