#include "assemble/catalog.h"

#include "symbols/naming.h"

void catalog_deinit(struct catalog *catalog)
{
    map_deinit(&catalog->functions);
    map_deinit(&catalog->declarations);
    map_deinit(&catalog->lines);
    map_deinit(&catalog->frames);
    map_deinit(&catalog->arcs);
    map_deinit(&catalog->programs);
    map_deinit(&catalog->bodies);
    VEC_FREE(catalog->openers);
    VEC_FREE(catalog->uncountable);
}

struct code_site catalog_code_site(const struct catalog *catalog, struct address address)
{
    struct code_site code_site = {.module = address.module};
    if (address.module == NONE)
        return code_site;
    code_site.names = &catalog->store->modules[address.module];
    code_site.site = names_site(code_site.names, address.offset);
    if (code_site.site)
        code_site.routine = &code_site.names->routines.items[code_site.site->routine];
    return code_site;
}

const char *catalog_module_name(const struct catalog *catalog, uint32_t module)
{
    return catalog->recording->modules.items[module].name;
}

/* Functions of one name differ by module, and by where they are declared. With no DWARF to say
 * that, `start` tells static ones apart. */
static uint32_t find_function(struct catalog *catalog, uint32_t module, struct function function,
                              uint64_t start)
{
    uint32_t *declaration = map_slot(&catalog->declarations, (uintptr_t)function.file,
                                     function.file ? function.line : start);
    if (*declaration == NONE)
        *declaration = (uint32_t)catalog->declarations.count;
    uint32_t *slot =
        map_slot(&catalog->functions, (uintptr_t)function.name, pair(module, *declaration));
    if (*slot == NONE) {
        *slot = catalog->profile->functions.count;
        *VEC_PUSH(catalog->profile->functions) = function;
        VEC_PUSH(catalog->uncountable);
    }
    return *slot;
}

static const struct location *location_at(struct code_site code_site, uint32_t depth)
{
    return &code_site.names->locations.items[code_site.site->first_location + depth];
}

/* The templates of the C++ library are compiled into the user's program. */
static bool is_standard_header(const char *path)
{
    return path && strstr(path, "/include/c++/");
}

uint32_t catalog_function(struct catalog *catalog, struct code_site code_site, uint32_t depth)
{
    const struct location *location = location_at(code_site, depth);
    struct function function = {
        .name = location->function,
        .module = catalog_module_name(catalog, code_site.module),
        .file = location->declared_file,
        .line = location->declared_line,
        .role = code_site.names->library || is_standard_header(location->declared_file)
                    ? ROLE_LIBRARY
                    : ROLE_USER,
    };
    const struct routine *routine = code_site.routine;
    uint32_t index = find_function(catalog, code_site.module, function,
                                   depth == 0 && routine->namesake ? routine->start : 0);
    if (depth == 0 && (routine->inlined || (routine->kind == SYMBOL_WHOLE && !routine->hooked)))
        catalog->uncountable.items[index] = true;
    return index;
}

uint32_t catalog_line(struct catalog *catalog, struct code_site code_site, uint32_t depth)
{
    const struct location *location = location_at(code_site, depth);
    if (location->file == NULL || location->line == 0)
        return NONE;
    uint32_t function = catalog_function(catalog, code_site, depth);
    uint32_t *slot =
        map_slot(&catalog->lines, (uintptr_t)location->file, pair(function, location->line));
    if (*slot == NONE) {
        *slot = catalog->profile->lines.count;
        *VEC_PUSH(catalog->profile->lines) =
            (struct line){.file = location->file, .line = location->line, .function = function};
    }
    return *slot;
}

uint32_t catalog_import(struct catalog *catalog, uint32_t module, const char *name)
{
    struct function function = {
        .name = demangle(&catalog->profile->strings, name),
        .module = catalog_module_name(catalog, module),
        .role = ROLE_LIBRARY,
    };
    return find_function(catalog, module, function, 0);
}

uint32_t catalog_mark(struct catalog *catalog, const char *name)
{
    struct strings *pool = &catalog->profile->strings;
    struct function mark = {
        .name = intern(pool, name), .module = intern(pool, ""), .role = ROLE_MARK};
    return find_function(catalog, NONE, mark, 0);
}

uint32_t catalog_mark_in(struct catalog *catalog, const char *name, uint32_t program)
{
    struct function mark = {.name = intern(&catalog->profile->strings, name),
                            .module = catalog->profile->programs.items[program].name,
                            .role = ROLE_MARK};
    return find_function(catalog, NONE, mark, (uintptr_t)mark.module);
}

uint32_t catalog_frame(struct catalog *catalog, uint32_t program, uint32_t parent,
                       uint32_t function, uint32_t line)
{
    struct profile *profile = catalog->profile;
    if (parent != NONE && profile->frames.items[parent].function == function)
        parent = profile->frames.items[parent].parent;
    uint32_t *slot = map_slot(&catalog->frames, pair(parent, function), pair(line, program));
    if (*slot == NONE) {
        *slot = profile->frames.count;
        *VEC_PUSH(profile->frames) = (struct frame){
            .parent = parent, .function = function, .line = line, .program = program};
    }
    return *slot;
}

uint32_t catalog_arc(struct catalog *catalog, uint32_t caller, uint32_t callee)
{
    uint32_t *slot = map_slot(&catalog->arcs, caller, callee);
    if (*slot == NONE) {
        *slot = catalog->profile->arcs.count;
        *VEC_PUSH(catalog->profile->arcs) =
            (struct arc){.caller = caller, .callee = callee, .counted = true};
    }
    return *slot;
}

uint32_t catalog_program(struct catalog *catalog, const struct image *image)
{
    struct profile *profile = catalog->profile;
    const char *script = script_of(image);
    const char *name = intern(&profile->strings, base_name(script ? script : image->program));
    uint32_t *slot = map_slot(&catalog->programs, (uintptr_t)image->program, (uintptr_t)name);
    if (*slot == NONE) {
        *slot = profile->programs.count;
        *VEC_PUSH(profile->programs) =
            (struct program){.name = name,
                             .path = image->program,
                             .script = script ? intern(&profile->strings, script) : NULL};
    }
    return *slot;
}

void catalog_note_opener(struct catalog *catalog, struct code_site body, uint64_t call)
{
    uint32_t *slot = map_slot(&catalog->bodies, body.module, body.routine->start);
    if (*slot == NONE) {
        *slot = catalog->openers.count;
        *VEC_PUSH(catalog->openers) = call;
    }
}

uint64_t catalog_opener(const struct catalog *catalog, struct code_site code_site)
{
    uint32_t index = code_site.site
                         ? map_get(&catalog->bodies, code_site.module, code_site.routine->start)
                         : NONE;
    return index == NONE ? 0 : catalog->openers.items[index];
}
