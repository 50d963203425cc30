#include "python/interpreter.h"

#include "python/functions.h"
#include "record/facts.h"
#include "unwind/stack.h"

struct python python;
static struct span code;
static char unknown[32];

/* Debug and free-threaded builds have larger objects, which the size of a code object shows. */
static const struct python_layout *find_layout(const struct python_symbols *symbols)
{
    const char *minor = text_after(symbols->version, "3.");
    int64_t number = minor ? text_number(&minor) : 0;
    const struct python_layout *layout = NULL;
    for (size_t i = 0; i < COUNT_OF(python_layouts); i++)
        layout = python_layouts[i].minor == number ? &python_layouts[i] : layout;
    if (!layout || !symbols->evaluator || !symbols->code_type || !symbols->string_type ||
        !symbols->bytes_type || !symbols->interpreter || !symbols->is_initialized ||
        !symbols->own_state || (number >= 13 && !symbols->runtime))
        return NULL;
    return *(const uintptr_t *)(symbols->code_type + TYPE_BASIC_SIZE) == layout->code_size ? layout
                                                                                           : NULL;
}

/* A program that has the interpreter linked into it would lose its own frames with the
 * interpreter's.
 */
static bool is_interpreter_alone(const struct module *module)
{
    const char *name = module->path;
    for (const char *rest; (rest = text_find(name, "/"));)
        name = rest;
    return text_find(name, "python");
}

void python_attach(const struct python_symbols *symbols)
{
    python.symbols = *symbols;
    const struct python_layout *layout = find_layout(symbols);
    const struct module *module = module_at(symbols->evaluator);
    bool alone = module && is_interpreter_alone(module);
    if (alone)
        code = module->placement.code;
    /* The watcher calls into it, and cannot enter the hook. */
    if (!layout || !alone || module->has_calls) {
        for (size_t i = 0; i < sizeof unknown - 1 && symbols->version[i] > ' '; i++)
            unknown[i] = symbols->version[i];
        facts_add("unread_python", unknown);
        return;
    }
    python.threads = layout->minor < 13 ? layout->threads
                                        : *(const uint64_t *)(symbols->runtime + layout->threads);
    python.reads_in_place = peek_can_probe();
    python_functions_init();
    STORE(python.layout, layout);
    stacks_fold_interpreter(code, symbols->evaluator);
}

void python_start(void)
{
    python_functions_start();
    if (*unknown)
        facts_add("unread_python", unknown);
}

bool python_holds(const void *address)
{
    return span_holds(code, (uintptr_t)address);
}
