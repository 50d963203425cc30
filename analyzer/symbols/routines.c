/* Finding the function around an address where there may be no symbol: PLT
 * stubs by their relocations, and stripped code by its unwind table. */
#include "symbols/binary_private.h"
#include "symbols/naming.h"

#include <dwarf.h>
#include <string.h>

static void read_imports(struct binary *binary)
{
    if (binary->imports_read)
        return;
    binary->imports_read = true;
    Elf *elf = binary->main.elf;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        GElf_Shdr table;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA ||
            !gelf_getshdr(elf_getscn(elf, header.sh_link), &table))
            continue;
        Elf_Data *relocations = elf_getdata(section, NULL);
        Elf_Data *symbols = elf_getdata(elf_getscn(elf, header.sh_link), NULL);
        GElf_Rela relocation;
        for (int i = 0; relocations && gelf_getrela(relocations, i, &relocation); i++) {
            uint64_t type = GELF_R_TYPE(relocation.r_info);
            const struct symbol *ifunc =
                type == R_X86_64_IRELATIVE ? binary_symbol_at(binary, relocation.r_addend) : NULL;
            if (ifunc)
                *map_slot(&binary->ifunc_by_slot, relocation.r_offset, 0) =
                    VEC_INDEX(binary->symbols, ifunc);
            GElf_Sym symbol;
            if ((type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT) ||
                !gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol))
                continue;
            *map_slot(&binary->import_by_slot, relocation.r_offset, 0) = binary->imports.count;
            *VEC_PUSH(binary->imports) = elf_strptr(elf, table.sh_link, symbol.st_name);
        }
    }
}

static const char *import_in_slot(struct binary *binary, uint64_t slot)
{
    read_imports(binary);
    uint32_t found = map_get(&binary->import_by_slot, slot, 0);
    return found == NONE ? NULL : intern(binary->pool, binary->imports.items[found]);
}

bool is_hook(const char *name)
{
    return name &&
           (!strcmp(name, "__fentry__") || !strcmp(name, "mcount") || !strcmp(name, "_mcount"));
}

bool binary_counts_calls(struct binary *binary)
{
    read_imports(binary);
    VEC_EACH (import, binary->imports)
        if (is_hook(*import))
            return true;
    return false;
}

static int64_t read_offset(const uint8_t *bytes)
{
    int32_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

/* Finds the PLT entry around an address, and gives the GOT slot that it jumps through, or 0. */
static uint64_t find_stub(struct binary *binary, uint64_t address, struct symbol *stub)
{
    Elf *elf = binary->main.elf;
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || address - header.sh_addr >= header.sh_size)
            continue;
        const char *name = elf_strptr(elf, names, header.sh_name);
        if (name == NULL || !(starts_with(name, ".plt") || starts_with(name, ".iplt")))
            continue;
        uint64_t size = header.sh_entsize == 8 ? 8 : 16;
        stub->start = address - (address - header.sh_addr) % size;
        stub->end = stub->start + size;
        /* jmp *slot(%rip), after any endbr64 and bnd prefix */
        const uint8_t *code = binary_code(binary, stub->start, size);
        const uint8_t *jump = code ? memmem(code, size - 4, "\xff\x25", 2) : NULL;
        if (jump)
            return stub->start + (jump + 6 - code) + read_offset(jump + 2);
    }
    return 0;
}

bool binary_is_stub(struct binary *binary, uint64_t address)
{
    struct symbol stub;
    return find_stub(binary, address, &stub) != 0;
}

const char *binary_import_at(struct binary *binary, uint64_t address)
{
    struct symbol stub;
    const char *name = import_in_slot(binary, address);
    return name ? name : import_in_slot(binary, find_stub(binary, address, &stub));
}

static uint64_t unwind_table_address(struct binary *binary)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(binary->main.elf, i, &segment); i++)
        if (segment.p_type == PT_GNU_EH_FRAME)
            return segment.p_vaddr;
    return 0;
}

/* Searches .eh_frame_hdr, in the one encoding that linkers write. libdw gives
 * the range of a row of rules, but not that of its FDE. */
static bool find_unwind_range(struct binary *binary, uint64_t address, struct symbol *range)
{
    static const uint8_t usual[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                    DW_EH_PE_datarel | DW_EH_PE_sdata4};
    uint64_t base = unwind_table_address(binary);
    const uint8_t *header = binary_code(binary, base, 12);
    if (header == NULL || memcmp(header, usual, sizeof usual) != 0)
        return false;
    size_t end = (uint32_t)read_offset(header + 8);
    const uint8_t *table = binary_code(binary, base + 12, 8 * end);
    size_t after = 0;
    while (table && after < end) {
        size_t middle = (after + end) / 2;
        if (base + read_offset(table + 8 * middle) <= address)
            after = middle + 1;
        else
            end = middle;
    }
    if (after == 0)
        return false;
    uint64_t start = base + read_offset(table + 8 * after - 8);
    uint64_t entry = base + read_offset(table + 8 * after - 4);
    const uint8_t *fde = binary_code(binary, entry, 16);
    if (fde == NULL || entry + 8 + read_offset(fde + 8) != start ||
        address - start >= (uint32_t)read_offset(fde + 12))
        return false;
    *range = (struct symbol){
        .start = start, .end = start + (uint32_t)read_offset(fde + 12), .local = true};
    return true;
}

struct symbol binary_routine_at(struct binary *binary, uint64_t address)
{
    const struct symbol *symbol = binary_symbol_at(binary, address);
    if (symbol && symbol->sized)
        return *symbol;

    struct symbol found = {.local = true};
    uint64_t slot = find_stub(binary, address, &found);
    const char *import = import_in_slot(binary, slot);
    uint32_t ifunc = map_get(&binary->ifunc_by_slot, slot, 0);
    if (ifunc != NONE)
        import = symbol_origin(binary->pool, binary->symbols.items[ifunc].name);
    if (import) {
        found.name = intern_format(binary->pool, "%s@plt", import);
        return found;
    }
    /* A symbol with no size may run over stripped neighbours. */
    if (find_unwind_range(binary, address, &found))
        return symbol && symbol->start >= found.start ? *symbol : found;
    if (symbol && (!binary->facts.stripped || symbol->start == address))
        return *symbol;
    return (struct symbol){.start = address, .end = address + 1, .local = true};
}
