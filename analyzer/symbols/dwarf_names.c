/* Naming DWARF's functions and files as the source does. */
#include "symbols/binary_private.h"
#include "symbols/naming.h"

#include <dwarf.h>
#include <string.h>
#include <unistd.h>

/* The file at a relative path from the binary's folder, or from only one of those above it; or
 * NULL. The caller frees it. */
static char *find_near(const struct binary *binary, const char *relative)
{
    AUTO_FREE char *folder = realpath(binary->path, NULL);
    folder = folder ? folder : format_text("%s", binary->path);
    char *found = NULL;
    bool beside = true;
    for (char *slash; (slash = strrchr(folder, '/')); beside = false) {
        *slash = '\0';
        AUTO_FREE char *path = format_text("%s/%s", folder, relative);
        AUTO_FREE char *real = realpath(path, NULL);
        if (real && found && strcmp(real, found) != 0) {
            free(found);
            return NULL;
        }
        if (real && !found)
            found = format_text("%s", real);
        if (found && beside)
            break;
    }
    return found;
}

/* -ffile-prefix-map leaves the compiler's folder relative, or puts one that does not exist in its
 * place. The sources are then looked for around the binary. */
static const char *locate(struct binary *binary, const char *folder, const char *name)
{
    size_t length = strlen(folder);
    bool inside = starts_with(name, folder) && name[length] == '/';
    AUTO_FREE char *joined = inside || *name == '/' || length == 0
                                 ? format_text("%s", name)
                                 : format_text("%s/%s", folder, name);
    AUTO_FREE char *real = *joined == '/' ? realpath(joined, NULL) : find_near(binary, joined);
    if (real == NULL && *joined == '/' && (inside || *name != '/') && access(folder, F_OK) != 0)
        real = find_near(binary, joined + length);
    return intern(binary->pool, real ? real : joined);
}

const char *unit_file(struct binary *binary, Dwarf_Die *unit, const char *name)
{
    if (name == NULL)
        return NULL;
    struct debuginfo *debug = &binary->debug;
    uint32_t *slot = map_slot(&debug->file_by_name, (uintptr_t)name, (uintptr_t)unit->addr);
    if (*slot == NONE) {
        const char *folder = die_text(unit, DW_AT_comp_dir);
        *slot = debug->files.count;
        *VEC_PUSH(debug->files) = locate(binary, folder ? folder : "", name);
    }
    return debug->files.items[*slot];
}

/* Not dwarf_decl_file, which before elfutils 0.189 refuses DWARF 5's file 0. */
const char *die_file(struct binary *binary, Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute found;
    Dwarf_Word index = 0;
    Dwarf_Die unit;
    Dwarf_Half version = 0;
    Dwarf_Files *files = NULL;
    if (dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &index) != 0 ||
        !dwarf_cu_die(found.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        (index == 0 && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return NULL;
    return unit_file(binary, &unit, dwarf_filesrc(files, index, NULL, NULL));
}

static const char *linked_name(Dwarf_Die *die)
{
    const char *name = die_text(die, DW_AT_linkage_name);
    return name ? name : die_text(die, DW_AT_MIPS_linkage_name);
}

static bool is_outlined(Dwarf_Die *die)
{
    const char *name = die_text(die, DW_AT_name);
    return name && (starts_with(name, ".omp") || strstr(name, "._omp_") ||
                    symbol_kind_of(name) == SYMBOL_OPENMP);
}

static bool is_fortran(Dwarf_Die *die)
{
    Dwarf_Die unit;
    switch (dwarf_diecu(die, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1) {
    case DW_LANG_Fortran77:
    case DW_LANG_Fortran90:
    case DW_LANG_Fortran95:
    case DW_LANG_Fortran03:
    case DW_LANG_Fortran08:
        return true;
    default:
        return false;
    }
}

/* The name that the function's out-of-line copy was linked under, or NULL. */
static const char *symbol_name(struct binary *binary, Dwarf_Die *origin)
{
    uint32_t scope = scope_of(binary, origin);
    uint64_t entry = scope == NONE ? 0 : binary->debug.scopes.items[scope].entry;
    const struct symbol *symbol = entry ? binary_symbol_at(binary, entry) : NULL;
    return symbol ? symbol_origin(binary->pool, symbol->name) : NULL;
}

static const char *source_name(struct binary *binary, Dwarf_Die *origin)
{
    if (is_fortran(origin))
        return qualified_name(binary, origin, 0);
    /* GCC gives no linkage name to a C++ function that is local to its file. */
    const char *linked = linked_name(origin);
    if (linked == NULL)
        linked = symbol_name(binary, origin);
    if (linked == NULL || !starts_with(linked, "_Z"))
        return qualified_name(binary, origin, 0);
    const char *name = demangle(binary->pool, symbol_origin(binary->pool, linked));
    /* The destructor that also frees calls the plain one, and demangles alike. */
    return ends_with(linked, "D0Ev") && strchr(name, '~')
               ? intern_format(binary->pool, "%s [deleting]", name)
               : name;
}

static bool is_definition(struct scope *scope)
{
    return dwarf_tag(&scope->die) == DW_TAG_subprogram && !is_outlined(&scope->die) &&
           !dwarf_hasattr(&scope->die, DW_AT_declaration);
}

static bool has_name(struct binary *binary, Dwarf_Die *die, const char *wanted)
{
    const char *name = linked_name(die);
    if (name == NULL && starts_with(wanted, "_Z"))
        name = symbol_name(binary, die);
    if (name == NULL)
        name = die_text(die, DW_AT_name);
    return name && strcmp(name, wanted) == 0;
}

static bool inside_function(const struct debuginfo *debug, const struct scope *scope)
{
    while (scope->parent != NONE) {
        scope = &debug->scopes.items[scope->parent];
        Dwarf_Die die = scope->die;
        if (dwarf_tag(&die) == DW_TAG_subprogram)
            return true;
    }
    return false;
}

/* The scope of the function that an OpenMP body was cut from, or NONE. GCC's
 * name for the body starts with that function's. Clang's does not, so there it
 * is the last function declared above the body; and among instances of a
 * template, the last one placed before it. */
static uint32_t outlined_from(struct binary *binary, Dwarf_Die *body)
{
    struct debuginfo *debug = &binary->debug;
    uint32_t own = scope_of(binary, body);
    if (own == NONE)
        return NONE;
    uint32_t parent = debug->scopes.items[own].parent;
    if (parent != NONE && dwarf_tag(&debug->scopes.items[parent].die) == DW_TAG_subprogram)
        return parent;

    const struct unit *unit = unit_of(binary, body);
    const char *wanted = symbol_origin(binary->pool, die_text(body, DW_AT_name));
    const char *file = die_file(binary, body, DW_AT_decl_file);
    uint32_t line = die_number(body, DW_AT_decl_line);
    uint64_t address = debug->scopes.items[own].entry;
    uint32_t best = NONE;
    uint32_t best_line = 0;
    uint64_t best_entry = 0;
    for (uint32_t i = unit->first_scope; i < unit->end_scope; i++) {
        struct scope scope = debug->scopes.items[i];
        if (!is_definition(&scope))
            continue;
        if (has_name(binary, &scope.die, wanted))
            return i;
        uint32_t declared = die_number(&scope.die, DW_AT_decl_line);
        uint64_t entry = scope.entry < address ? scope.entry : 0;
        if (declared <= line &&
            (declared > best_line || (declared == best_line && entry > best_entry)) &&
            !inside_function(debug, &scope) &&
            die_file(binary, &scope.die, DW_AT_decl_file) == file) {
            best = i;
            best_line = declared;
            best_entry = entry;
        }
    }
    return best;
}

static struct location describe(struct binary *binary, Dwarf_Die origin)
{
    for (int depth = 0; depth < MAX_LOCATIONS && is_outlined(&origin); depth++) {
        uint32_t host = outlined_from(binary, &origin);
        if (host == NONE)
            break;
        origin = die_follow(&binary->debug.scopes.items[host].die, DW_AT_abstract_origin);
    }
    struct location location = {
        .function = source_name(binary, &origin),
        .declared_file = die_file(binary, &origin, DW_AT_decl_file),
        .declared_line = die_number(&origin, DW_AT_decl_line),
    };
    /* GCC does not say where a lambda is. */
    for (int depth = 0; depth < MAX_LOCATIONS && !location.declared_file &&
                        enclosing_die(binary, &origin, &origin);
         depth++)
        location.declared_file = die_file(binary, &origin, DW_AT_decl_file);
    return location;
}

struct location die_function(struct binary *binary, Dwarf_Die *die)
{
    struct debuginfo *debug = &binary->debug;
    Dwarf_Die origin = die_follow(die, DW_AT_abstract_origin);
    uint32_t *slot = map_slot(&debug->function_by_die, (uintptr_t)origin.addr, 0);
    if (*slot == NONE) {
        *slot = debug->functions.count;
        *VEC_PUSH(debug->functions) = describe(binary, origin);
    }
    return debug->functions.items[*slot];
}

static uint64_t declaration_key(const struct location *location)
{
    return (uintptr_t)location->declared_file ^ (uint64_t)location->declared_line << 47;
}

bool binary_inlines(struct binary *binary, const struct location *location)
{
    struct debuginfo *debug = &binary->debug;
    if (!debug->all_indexed) {
        index_all_units(binary);
        debug->all_indexed = true;
        VEC_EACH (origin, debug->inlined) {
            if (is_outlined(origin))
                continue;
            struct location function = die_function(binary, origin);
            *map_slot(&debug->inlined_by_location, (uintptr_t)function.function,
                      declaration_key(&function)) = 0;
        }
    }
    return map_get(&debug->inlined_by_location, (uintptr_t)location->function,
                   declaration_key(location)) != NONE;
}
