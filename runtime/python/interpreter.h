/* The CPython that came with the program, if any. */
#ifndef SFPROF_PYTHON_INTERPRETER_H
#define SFPROF_PYTHON_INTERPRETER_H

#include "base/sys.h"
#include "python/layout.h"

/* What it exports. */
struct python_symbols {
    const char *version;
    uintptr_t evaluator;
    uintptr_t code_type;
    uintptr_t string_type;
    uintptr_t bytes_type;
    uintptr_t runtime;
    /* These two only read a static variable. */
    uintptr_t (*interpreter)(void);
    int (*is_initialized)(void);
    uintptr_t (*own_state)(void); /* the calling thread's PyThreadState, or 0 */
};

extern struct python {
    struct python_symbols symbols;
    const struct python_layout *layout; /* NULL unless its frames can be read */
    uintptr_t threads;                  /* the offset of the first in an interpreter */
    bool reads_in_place;
} python;

/* Starts following an interpreter. If its version or build is unknown, notes that in the file. Call
 * with signals blocked. */
void python_attach(const struct python_symbols *symbols);
/* Starts afresh in a new process file. */
void python_start(void);

/* Whether an address is in the interpreter's own code. */
bool python_holds(const void *code);

#endif
