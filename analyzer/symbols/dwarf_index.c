/* An index of DWARF's units, scopes and inlined functions. libdw has no way from
 * a DIE to its parent, and finds no unit by address without .debug_aranges,
 * which Clang leaves out. */
#include "symbols/binary_private.h"

#include <dwarf.h>

/* Guards against loops in damaged files. */
enum { MAX_REFERENCES = 16, MAX_DEPTH = 1000 };

Dwarf_Die die_follow(Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Die end = *die;
    Dwarf_Attribute found;
    Dwarf_Die next;
    for (int i = 0; i < MAX_REFERENCES; i++) {
        if (!dwarf_formref_die(dwarf_attr(&end, attribute, &found), &next))
            break;
        end = next;
    }
    return end;
}

uint32_t die_number(Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute found;
    Dwarf_Word value = 0;
    return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &value) ? 0 : value;
}

const char *die_text(Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute found;
    return dwarf_formstring(dwarf_attr_integrate(die, attribute, &found));
}

static int by_start(const void *left, const void *right)
{
    return COMPARE(((const struct span *)left)->start, ((const struct span *)right)->start);
}

static int covers(const void *key, const void *item)
{
    uint64_t address = *(const uint64_t *)key;
    const struct span *span = item;
    return address < span->start ? -1 : address >= span->end;
}

static uint32_t owner_at(const spans *sorted, uint64_t address)
{
    const struct span *span =
        sorted->count ? bsearch(&address, sorted->items, sorted->count, sizeof *span, covers)
                      : NULL;
    return span ? span->owner : NONE;
}

/* Adds a DIE's code, and gives its first address or 0. Linkers leave code that
 * they discard at address 0 or 1. */
static uint64_t add_spans(spans *list, Dwarf_Die *die, uint32_t owner)
{
    uint64_t first = 0;
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
        if (start <= 1 || end <= start)
            continue;
        *VEC_PUSH(*list) = (struct span){start, end, owner};
        first = first ? first : start;
    }
    return first;
}

/* libelf knows zstd from 0.189, and only if built with it. */
static bool cannot_unpack(Elf *elf)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Chdr header;
        if (gelf_getchdr(section, &header) && header.ch_type != ELFCOMPRESS_ZLIB &&
            elf_compress(section, 0, 0) < 0)
            return true;
    }
    return false;
}

Dwarf *debuginfo_open(struct binary *binary)
{
    struct debuginfo *debug = &binary->debug;
    if (debug->opened)
        return debug->dwarf;
    debug->opened = true;
    Elf *elf = binary->separate.elf ? binary->separate.elf : binary->main.elf;
    debug->compressed = cannot_unpack(elf);
    debug->dwarf = debug->compressed ? NULL : dwarf_begin_elf(elf, DWARF_C_READ, NULL);

    Dwarf_CU *unit = NULL;
    Dwarf_Die die;
    Dwarf_Die split;
    uint8_t type = 0;
    while (debug->dwarf &&
           dwarf_get_units(debug->dwarf, unit, &unit, NULL, &type, &die, &split) == 0) {
        if (die.addr == NULL)
            continue;
        add_spans(&debug->unit_spans, &die, debug->units.count);
        if (type == DW_UT_skeleton && split.addr)
            die = split;
        *map_slot(&debug->by_die, (uintptr_t)die.addr, 0) = debug->units.count;
        VEC_PUSH(debug->units)->die = die;
    }
    VEC_SORT(debug->unit_spans, by_start);
    return debug->dwarf;
}

void debuginfo_close(struct debuginfo *debug)
{
    VEC_EACH (unit, debug->units)
        VEC_FREE(unit->bodies);
    VEC_FREE(debug->units);
    VEC_FREE(debug->unit_spans);
    VEC_FREE(debug->scopes);
    VEC_FREE(debug->inlined);
    VEC_FREE(debug->functions);
    VEC_FREE(debug->files);
    map_deinit(&debug->by_die);
    map_deinit(&debug->inlined_by_die);
    map_deinit(&debug->inlined_by_location);
    map_deinit(&debug->function_by_die);
    map_deinit(&debug->file_by_name);
    dwarf_end(debug->dwarf);
    *debug = (struct debuginfo){.opened = true};
}

bool binary_has_debuginfo(struct binary *binary)
{
    return debuginfo_open(binary) && binary->debug.unit_spans.count > 0;
}

bool binary_is_compressed(struct binary *binary)
{
    debuginfo_open(binary);
    return binary->debug.compressed;
}

void binary_ignore_debuginfo(struct binary *binary)
{
    VEC_FREE(binary->aliases);
    debuginfo_close(&binary->debug);
}

static void note_inlined(struct debuginfo *debug, Dwarf_Die *copy, const void *host)
{
    Dwarf_Die origin = die_follow(copy, DW_AT_abstract_origin);
    /* GCC splits off f.part.0 and may inline it back, as f "called" where f is declared. */
    if (origin.addr == host &&
        die_number(copy, DW_AT_call_line) == die_number(copy, DW_AT_decl_line) &&
        die_number(copy, DW_AT_call_column) == die_number(copy, DW_AT_decl_column))
        return;
    uint32_t *slot = map_slot(&debug->inlined_by_die, (uintptr_t)origin.addr, 0);
    if (*slot == NONE) {
        *slot = debug->inlined.count;
        *VEC_PUSH(debug->inlined) = origin;
    }
}

static uint32_t add_scope(struct debuginfo *debug, struct unit *unit, Dwarf_Die *die,
                          uint32_t parent)
{
    uint32_t index = debug->scopes.count;
    *map_slot(&debug->by_die, (uintptr_t)die->addr, 0) = index;
    uint64_t entry = dwarf_tag(die) == DW_TAG_subprogram ? add_spans(&unit->bodies, die, index) : 0;
    *VEC_PUSH(debug->scopes) =
        (struct scope){.die = *die, .parent = parent, .entry = entry, .namesake = NONE};
    return index;
}

/* `host` is the origin of the function that holds `parent_die`. */
static void index_children(struct debuginfo *debug, struct unit *unit, Dwarf_Die *parent_die,
                           uint32_t parent, const void *host, int depth)
{
    Dwarf_Die die;
    if (depth > MAX_DEPTH || dwarf_child(parent_die, &die) != 0)
        return;
    do {
        switch (dwarf_tag(&die)) {
        case DW_TAG_subprogram:
        case DW_TAG_namespace:
        case DW_TAG_module:
        case DW_TAG_class_type:
        case DW_TAG_structure_type:
        case DW_TAG_union_type:
            index_children(debug, unit, &die, add_scope(debug, unit, &die, parent),
                           die_follow(&die, DW_AT_abstract_origin).addr, depth + 1);
            break;
        case DW_TAG_inlined_subroutine:
            note_inlined(debug, &die, host);
            index_children(debug, unit, &die, parent, host, depth + 1);
            break;
        case DW_TAG_lexical_block:
            index_children(debug, unit, &die, parent, host, depth + 1);
            break;
        default:
            break;
        }
    } while (dwarf_siblingof(&die, &die) == 0);
}

static struct unit *indexed_unit(struct debuginfo *debug, uint32_t index)
{
    if (index == NONE)
        return NULL;
    struct unit *unit = &debug->units.items[index];
    if (unit->indexed)
        return unit;
    unit->indexed = true;
    unit->first_scope = debug->scopes.count;
    index_children(debug, unit, &unit->die, NONE, NULL, 0);
    unit->end_scope = debug->scopes.count;
    VEC_SORT(unit->bodies, by_start);

    /* Lets an abstract function be named by the symbol of its out-of-line copy. */
    for (uint32_t i = unit->first_scope; i < unit->end_scope; i++) {
        struct scope *copy = &debug->scopes.items[i];
        if (copy->entry == 0)
            continue;
        Dwarf_Die origin = die_follow(&copy->die, DW_AT_abstract_origin);
        uint32_t abstract = map_get(&debug->by_die, (uintptr_t)origin.addr, 0);
        if (abstract < debug->scopes.count && debug->scopes.items[abstract].entry == 0)
            debug->scopes.items[abstract].entry = copy->entry;
    }
    return unit;
}

struct unit *unit_at(struct binary *binary, uint64_t address)
{
    debuginfo_open(binary);
    return indexed_unit(&binary->debug, owner_at(&binary->debug.unit_spans, address));
}

struct unit *unit_of(struct binary *binary, Dwarf_Die *die)
{
    Dwarf_Die unit;
    if (!dwarf_diecu(die, &unit, NULL, NULL))
        return NULL;
    return indexed_unit(&binary->debug, map_get(&binary->debug.by_die, (uintptr_t)unit.addr, 0));
}

void index_all_units(struct binary *binary)
{
    debuginfo_open(binary);
    for (uint32_t i = 0; i < binary->debug.units.count; i++)
        indexed_unit(&binary->debug, i);
}

uint32_t body_at(const struct unit *unit, uint64_t address)
{
    return owner_at(&unit->bodies, address);
}

uint32_t scope_of(struct binary *binary, Dwarf_Die *die)
{
    struct unit *unit = unit_of(binary, die);
    if (unit == NULL || unit->die.addr == die->addr)
        return NONE;
    return map_get(&binary->debug.by_die, (uintptr_t)die->addr, 0);
}
