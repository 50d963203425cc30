/* Names made from DWARF's scopes, for the functions that have no mangled one. */
#include "symbols/binary_private.h"
#include "symbols/naming.h"

#include <dwarf.h>
#include <string.h>

/* Of scopes within scopes and types within types; guards against loops in damaged files. */
enum { MAX_NESTING = 24 };

static uint32_t declaring_scope(struct binary *binary, Dwarf_Die *die)
{
    Dwarf_Die origin = die_follow(die, DW_AT_abstract_origin);
    Dwarf_Die declaration = die_follow(&origin, DW_AT_specification);
    return scope_of(binary, &declaration);
}

bool enclosing_die(struct binary *binary, Dwarf_Die *die, Dwarf_Die *outer)
{
    uint32_t scope = declaring_scope(binary, die);
    uint32_t parent = scope == NONE ? NONE : binary->debug.scopes.items[scope].parent;
    if (parent != NONE)
        *outer = binary->debug.scopes.items[parent].die;
    return parent != NONE;
}

static bool is_closure(Dwarf_Die *type)
{
    Dwarf_Die member;
    for (int end = dwarf_child(type, &member); !end; end = dwarf_siblingof(&member, &member)) {
        const char *name = die_text(&member, DW_AT_name);
        if (name && (starts_with(name, "operator()") || strstr(name, "<lambda>")))
            return true;
    }
    return false;
}

static const char *bare_name(struct binary *binary, Dwarf_Die *die)
{
    const char *name = die_text(die, DW_AT_name);
    const char *owner = name ? entries_owner(name) : NULL;
    if (owner)
        return intern_format(binary->pool, "%s" WITH_ENTRIES, owner);
    if (name == NULL && dwarf_tag(die) == DW_TAG_namespace)
        name = "(anonymous namespace)";
    if (name == NULL)
        name = is_closure(die) ? "{lambda}" : "{unnamed}";
    return intern(binary->pool, name);
}

static bool is_cxx(Dwarf_Die *unit)
{
    int language = dwarf_srclang(unit);
    return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
           language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
}

/* A namespace may be opened twice, and a function of C declared twice, and still be one. */
static bool may_have_namesakes(Dwarf_Die *die)
{
    if (dwarf_hasattr(die, DW_AT_abstract_origin) || dwarf_hasattr(die, DW_AT_specification))
        return false;
    if (dwarf_tag(die) == DW_TAG_subprogram)
        return !dwarf_hasattr(die, DW_AT_external) || dwarf_hasattr(die, DW_AT_linkage_name) ||
               dwarf_hasattr(die, DW_AT_object_pointer);
    return dwarf_tag(die) != DW_TAG_namespace && !dwarf_hasattr(die, DW_AT_declaration);
}

static void find_namesakes(struct binary *binary, struct unit *unit)
{
    if (unit->namesakes_known || !is_cxx(&unit->die))
        return;
    unit->namesakes_known = true;
    struct scope *scopes = binary->debug.scopes.items;
    struct map last = {0};
    for (uint32_t i = unit->first_scope; i < unit->end_scope; i++) {
        Dwarf_Die *die = &scopes[i].die;
        if (!may_have_namesakes(die))
            continue;
        uint32_t *slot = map_slot(&last, (uintptr_t)bare_name(binary, die),
                                  pair(scopes[i].parent, dwarf_tag(die) == DW_TAG_subprogram));
        scopes[i].namesake = *slot;
        if (*slot != NONE)
            scopes[i].overloaded = scopes[*slot].overloaded = true;
        *slot = i;
    }
    map_deinit(&last);
}

static bool type_of(Dwarf_Die *die, Dwarf_Die *type)
{
    Dwarf_Attribute found;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &found), type) != NULL;
}

/* The type of a parameter, or the one that another type is made from. */
static const char *type_name(struct binary *binary, Dwarf_Die *die, int depth)
{
    Dwarf_Die type;
    if (depth > MAX_NESTING || !type_of(die, &type))
        return "void";
    const char *suffix = "";
    switch (dwarf_tag(&type)) {
    case DW_TAG_pointer_type:
        suffix = "*";
        break;
    case DW_TAG_reference_type:
        suffix = "&";
        break;
    case DW_TAG_rvalue_reference_type:
        suffix = "&&";
        break;
    case DW_TAG_const_type:
        suffix = " const";
        break;
    case DW_TAG_array_type:
        suffix = "[]";
        break;
    case DW_TAG_subroutine_type:
        suffix = "()";
        break;
    case DW_TAG_volatile_type:
    case DW_TAG_restrict_type:
        break;
    default:
        return qualified_name(binary, &type, depth + 1);
    }
    return intern_format(binary->pool, "%s%s", type_name(binary, &type, depth + 1), suffix);
}

/* A function's list of parameters; empty for a type. */
static const char *parameters(struct binary *binary, Dwarf_Die die, int depth)
{
    if (dwarf_tag(&die) != DW_TAG_subprogram)
        return intern(binary->pool, "");
    const char *list = "";
    bool constant = false;
    Dwarf_Die child;
    for (int end = dwarf_child(&die, &child); !end; end = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) != DW_TAG_formal_parameter)
            continue;
        const char *type = type_name(binary, &child, depth + MAX_NESTING / 2);
        if (dwarf_hasattr(&child, DW_AT_artificial))
            constant = constant || strstr(type, " const*");
        else
            list = intern_format(binary->pool, "%s%s%s", list, *list ? ", " : "", type);
    }
    return intern_format(binary->pool, "(%s)%s", list, constant ? " const" : "");
}

/* Those that parameters do not tell apart are numbered. */
static const char *distinct_name(struct binary *binary, Dwarf_Die *die, int depth)
{
    const char *name = bare_name(binary, die);
    uint32_t own = declaring_scope(binary, die);
    if (own == NONE)
        return name;
    struct debuginfo *debug = &binary->debug;
    struct scope scope = debug->scopes.items[own];
    find_namesakes(binary, unit_of(binary, &scope.die));
    scope = debug->scopes.items[own];
    if (!scope.overloaded || depth > MAX_NESTING)
        return name;
    /* The scope of a parameter's type goes without its own parameters. */
    bool listed = depth < MAX_NESTING / 2;
    const char *list = listed ? parameters(binary, scope.die, depth) : "";
    unsigned number = 1;
    for (uint32_t i = scope.namesake; i != NONE; i = debug->scopes.items[i].namesake)
        number += !listed || parameters(binary, debug->scopes.items[i].die, depth) == list;
    if (*name == '{')
        return intern_format(binary->pool, "%.*s#%u}", (int)strlen(name) - 1, name, number);
    return number > 1 ? intern_format(binary->pool, "%s%s#%u", name, list, number)
                      : intern_format(binary->pool, "%s%s", name, list);
}

const char *qualified_name(struct binary *binary, Dwarf_Die *die, int depth)
{
    const char *name = distinct_name(binary, die, depth);
    Dwarf_Die outer;
    if (depth > MAX_NESTING || !enclosing_die(binary, die, &outer))
        return name;
    return intern_format(binary->pool, "%s::%s", qualified_name(binary, &outer, depth + 1), name);
}
