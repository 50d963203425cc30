/* The Python functions of a process file. Their modules have no binary: each of the user's files is
 * one, and so is each installed package. */
#include "model/libraries.h"
#include "recording/parser.h"

#include <inttypes.h>
#include <string.h>
#include <zlib.h>

static uint32_t find_module(struct recording *recording, const char *file,
                            const struct sfp_python_function *stored)
{
    struct strings *pool = recording->pool;
    const char *package = python_package(file);
    const char *name = package ? intern_span(pool, package, strcspn(package, "/.>"))
                               : intern(pool, base_name(file));
    const char *key = package ? intern(pool, "python")
                              : intern_format(pool, "python.%lx.%" PRIu64 ".%" PRIu64,
                                              crc32_z(0, (const uint8_t *)file, strlen(file)),
                                              stored->file_size, stored->mtime_ns);
    uint32_t *slot = map_slot(&recording->seen, (uintptr_t)key, (uintptr_t)name);
    if (*slot == NONE) {
        *slot = recording->modules.count;
        struct module *module = VEC_PUSH(recording->modules);
        *module = (struct module){.key = key,
                                  .name = name,
                                  .size = stored->file_size,
                                  .mtime_ns = stored->mtime_ns,
                                  .python = package ? PYTHON_PACKAGE : PYTHON_FILE};
        *VEC_PUSH(module->paths) = package ? name : file;
    }
    return *slot;
}

static uint32_t find_function(struct recording *recording, struct python_function function)
{
    uint32_t *file =
        map_slot(&recording->python_index, (uintptr_t)function.file, pair(NONE, function.module));
    if (*file == NONE)
        *file = (uint32_t)recording->python_index.count;
    uint32_t *slot = map_slot(&recording->python_index, (uintptr_t)function.name,
                              pair(*file, function.first_line));
    if (*slot == NONE) {
        *slot = recording->python_functions.count;
        *VEC_PUSH(recording->python_functions) = function;
    }
    return *slot;
}

bool parse_python(struct parser *parser, const struct piece *piece)
{
    struct recording *recording = parser->recording;
    struct sfp_python_function stored;
    const char *contents = (const char *)parser->data + piece->start, *end = contents + piece->size;
    const char *name = contents + sizeof stored;
    const char *name_end = piece->size > sizeof stored ? memchr(name, '\0', end - name) : NULL;
    if (name_end == NULL)
        return parser_damaged(parser, piece->start, "a Python function is cut short");
    memcpy(&stored, contents, sizeof stored);
    const char *file = intern_span(recording->pool, name_end + 1, end - name_end - 1);
    uint32_t module = find_module(recording, file, &stored);
    uint32_t function =
        find_function(recording, (struct python_function){intern(recording->pool, name), file,
                                                          stored.first_line, module});
    *map_slot(&parser->by_number, piece->chunk.owner, BY_PYTHON_NUMBER) = function;
    return true;
}

bool locate_python(struct parser *parser, uint64_t stored, struct address *address)
{
    const struct recording *recording = parser->recording;
    uint32_t function =
        map_get(&parser->by_number, SFP_PYTHON_FUNCTION_OF(stored), BY_PYTHON_NUMBER);
    if (function == NONE) {
        *address = (struct address){NONE, SFP_MARK_UNKNOWN};
        return parser->live;
    }
    uint32_t module = recording->python_functions.items[function].module;
    *address = (struct address){module,
                                (uint64_t)function * SFP_PYTHON_LINES + SFP_PYTHON_LINE_OF(stored)};
    if (map_add(&parser->by_number, module, BY_PYTHON_MODULE))
        *VEC_PUSH(parser->image->modules) =
            (struct loaded){module, recording->modules.items[module].paths.items[0]};
    return true;
}
