/* From an address to its source functions and lines. */
#include "symbols/binary_private.h"
#include "symbols/naming.h"

#include <dwarf.h>
#include <inttypes.h>
#include <string.h>

/* Finds, below `parent`, the outermost inlined copy that covers an address. */
static bool find_inlined(Dwarf_Die *parent, uint64_t address, Dwarf_Die *found)
{
    Dwarf_Die die;
    if (dwarf_child(parent, &die) != 0)
        return false;
    do {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_inlined_subroutine && dwarf_haspc(&die, address) > 0) {
            *found = die;
            return true;
        }
        /* A block may have no range of its own while those inside it do. */
        if (tag == DW_TAG_lexical_block && find_inlined(&die, address, found))
            return true;
    } while (dwarf_siblingof(&die, &die) == 0);
    return false;
}

/* Intrinsics and fortified wrappers are the compiler's, and belong to the line that uses them. */
static bool is_intrinsic(Dwarf_Die *copy)
{
    const char *name = die_text(copy, DW_AT_name);
    return name && dwarf_hasattr_integrate(copy, DW_AT_artificial) &&
           (starts_with(name, "_mm") || (!dwarf_hasattr_integrate(copy, DW_AT_object_pointer) &&
                                         dwarf_hasattr_integrate(copy, DW_AT_external)));
}

static void set_line(struct binary *binary, struct unit *unit, uint64_t address,
                     struct location *location)
{
    Dwarf_Line *row = dwarf_getsrc_die(&unit->die, address);
    int line = 0;
    if (row && dwarf_lineno(row, &line) == 0 && line > 0) {
        location->file = unit_file(binary, &unit->die, dwarf_linesrc(row, NULL, NULL));
        location->line = (uint32_t)line;
    }
}

static const char *name_by_symbol(struct binary *binary, uint64_t address)
{
    struct symbol routine = binary_routine_at(binary, address);
    if (routine.name == NULL)
        return intern_format(binary->pool, "%s+0x%" PRIx64, binary->name, routine.start);
    return demangle(binary->pool, symbol_origin(binary->pool, routine.name));
}

static int starts_at(const void *key, const void *item)
{
    return COMPARE(*(const uint64_t *)key, ((const struct symbol *)item)->start);
}

static int alphabetically(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static const char *plain_name(struct binary *binary, const struct symbol *symbol)
{
    const char *name = intern_span(binary->pool, symbol->name, strcspn(symbol->name, "@"));
    return demangle(binary->pool, symbol_origin(binary->pool, name));
}

/* Compilers and linkers fold identical functions into one, and leave each name on it. Its figures
 * are then those of all of them, and it is named so. */
static const char *name_folded(struct binary *binary, uint64_t address, const char *name)
{
    enum { MOST_NAMED = 6 };
    const struct symbol *symbol = binary_symbol_at(binary, address);
    const struct symbol *aliases = binary->aliases.items;
    if (symbol == NULL || symbol->kind != SYMBOL_WHOLE || aliases == NULL)
        return name;
    const struct symbol *alias =
        bsearch(&symbol->start, aliases, binary->aliases.count, sizeof *alias, starts_at);
    if (alias == NULL)
        return name;
    while (alias > aliases && alias[-1].start == symbol->start)
        alias--;
    VEC(const char *) names = {0};
    *VEC_PUSH(names) = plain_name(binary, symbol);
    for (; alias < aliases + binary->aliases.count && alias->start == symbol->start; alias++)
        *VEC_PUSH(names) = plain_name(binary, alias);
    VEC_SORT(names, alphabetically);

    const char *all = names.items[0];
    unsigned count = 1;
    for (uint32_t i = 1; i < names.count; i++)
        if (names.items[i] != names.items[i - 1] && count++ < MOST_NAMED)
            all = intern_format(binary->pool, "%s or %s", all, names.items[i]);
    VEC_FREE(names);
    if (count > MOST_NAMED)
        return intern_format(binary->pool, "%s or %u more", all, count - MOST_NAMED);
    return count > 1 ? all : name;
}

size_t binary_locations(struct binary *binary, uint64_t address,
                        struct location locations[MAX_LOCATIONS])
{
    struct unit *unit = unit_at(binary, address);
    uint32_t body = unit ? body_at(unit, address) : NONE;
    if (body == NONE) {
        locations[0] = (struct location){
            .function = name_folded(binary, address, name_by_symbol(binary, address))};
        if (unit)
            set_line(binary, unit, address, &locations[0]);
        return 1;
    }

    Dwarf_Die die = binary->debug.scopes.items[body].die;
    size_t last = 0;
    locations[0] = die_function(binary, &die);
    locations[0].function = name_folded(binary, address, locations[0].function);
    while (find_inlined(&die, address, &die)) {
        /* Inlined in one of its entries, a Fortran procedure's code is that entry's own. */
        const char *name = die_text(&die, DW_AT_name);
        if (name && entries_owner(name))
            continue;
        locations[last].line = die_number(&die, DW_AT_call_line);
        locations[last].file =
            locations[last].line ? die_file(binary, &die, DW_AT_call_file) : NULL;
        if (is_intrinsic(&die))
            return last + 1;
        last += last + 1 < MAX_LOCATIONS;
        locations[last] = die_function(binary, &die);
    }
    set_line(binary, unit, address, &locations[last]);
    return last + 1;
}

const char *binary_producer(struct binary *binary, uint64_t address, const char **folder)
{
    struct unit *unit = unit_at(binary, address);
    *folder = unit ? intern(binary->pool, die_text(&unit->die, DW_AT_comp_dir)) : NULL;
    return unit ? intern(binary->pool, die_text(&unit->die, DW_AT_producer)) : NULL;
}

address_list binary_line_starts(struct binary *binary)
{
    address_list starts = {0};
    debuginfo_open(binary);
    VEC_EACH (unit, binary->debug.units) {
        Dwarf_Lines *rows = NULL;
        size_t count = 0;
        if (dwarf_getsrclines(&unit->die, &rows, &count) != 0)
            continue;
        for (size_t i = 0; i + 1 < count; i++) {
            Dwarf_Line *row = dwarf_onesrcline(rows, i);
            Dwarf_Addr start = 0;
            Dwarf_Addr end = 0;
            bool past_end = false;
            int line = 0;
            dwarf_lineaddr(row, &start);
            dwarf_lineaddr(dwarf_onesrcline(rows, i + 1), &end);
            dwarf_lineendsequence(row, &past_end);
            dwarf_lineno(row, &line);
            if (!past_end && line > 0 && start < end && start >= binary->facts.text_start)
                *VEC_PUSH(starts) = start;
        }
    }
    return starts;
}
