#include "names/python.h"

#include <string.h>

static void add_source(struct names *names, const struct module *module, const char *path)
{
    if (names_has_source(names, path))
        return;
    struct source source = modified_ns(path) == module->mtime_ns ? source_as_it_is(path)
                                                                 : (struct source){.path = path};
    source.verified &= source.size == module->size;
    names_add_source(names, source);
}

/* As with native code, the time of a library is shown on the user's line, and not on its own. */
static struct location locate(const struct names *names, const struct python_function *function,
                              uint32_t line)
{
    static const char *const importers[] = {"<frozen importlib._bootstrap", "<frozen zipimport>",
                                            NULL};
    if (starts_with_any(function->file, importers) ||
        strstr(function->file, "/importlib/_bootstrap"))
        return (struct location){.function = intern(names->pool, PYTHON_IMPORT)};
    return (struct location){function->name, function->file, function->first_line,
                             names->library ? NULL : function->file, names->library ? 0 : line};
}

void names_add_python(struct names *names, const struct recording *recording, uint64_t offset)
{
    const struct python_function *function =
        &recording->python_functions.items[offset / SFP_PYTHON_LINES];
    const struct module *module = &recording->modules.items[function->module];
    uint32_t line = offset % SFP_PYTHON_LINES;
    names->library = module->python == PYTHON_PACKAGE;
    struct location location = locate(names, function, line);
    uint32_t routine = names_add_routine(names, (struct routine){.start = offset - line});
    names_add_site(names, (struct site){.address = offset, .routine = routine, .location_count = 1},
                   &location);
    if (!names->library)
        add_source(names, module, function->file);
}
