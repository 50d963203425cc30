/* The function symbols of a binary. */
#include "symbols/binary_private.h"
#include "symbols/naming.h"

#include <string.h>
#include <strings.h>

static Elf_Scn *find_section(Elf *elf, GElf_Word type, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, header) && header->sh_type == type)
            return section;
    return NULL;
}

/* Names point into the file until the best of each address is chosen. */
static bool read_table(struct binary *binary, Elf *elf, GElf_Word type)
{
    GElf_Shdr table;
    Elf_Scn *section = find_section(elf, type, &table);
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    GElf_Sym entry;
    for (int i = 0; data && gelf_getsym(data, i, &entry); i++) {
        int kind = GELF_ST_TYPE(entry.st_info);
        GElf_Shdr home;
        if ((kind != STT_FUNC && kind != STT_GNU_IFUNC && kind != STT_NOTYPE) ||
            entry.st_shndx == SHN_UNDEF || entry.st_shndx >= SHN_LORESERVE ||
            !gelf_getshdr(elf_getscn(elf, entry.st_shndx), &home) ||
            !(home.sh_flags & SHF_EXECINSTR) || entry.st_value - home.sh_addr >= home.sh_size)
            continue;
        const char *name = elf_strptr(elf, table.sh_link, entry.st_name);
        if (name == NULL || *name == '\0' || starts_with(name, ".annobin"))
            continue;
        *VEC_PUSH(binary->symbols) = (struct symbol){
            .name = name,
            .start = entry.st_value,
            .end = entry.st_size ? entry.st_value + entry.st_size : home.sh_addr + home.sh_size,
            .local = GELF_ST_BIND(entry.st_info) == STB_LOCAL,
            .sized = entry.st_size != 0,
            .weak = GELF_ST_BIND(entry.st_info) == STB_WEAK,
            .indirect = kind == STT_GNU_IFUNC,
        };
    }
    return data != NULL;
}

static int by_address(const void *left, const void *right)
{
    return COMPARE(((const struct symbol *)left)->start, ((const struct symbol *)right)->start);
}

/* Low for the alias that users write: read before __libc_read, MPI_Send before PMPI_Send. */
static size_t obscurity(const struct symbol *symbol)
{
    const char *name = symbol->name;
    size_t underscores = starts_with(name, "_Z") ? 0 : strspn(name, "_");
    size_t rank = !symbol->sized;
    rank = rank * 2 + symbol->local;
    rank = rank * 64 + (underscores < 63 ? underscores : 63);
    rank = rank * 2 + (strncasecmp(name, "mpi_", 4) != 0);
    return rank * 65536 + strcspn(name, "@");
}

static bool better_name(const struct symbol *one, const struct symbol *other)
{
    int order = COMPARE(obscurity(one), obscurity(other));
    return (order ? order : strcmp(one->name, other->name)) < 0;
}

/* Libraries give one function several names on purpose: weak ones, or reserved ones. */
static bool is_library_alias(const struct symbol *symbol)
{
    return !starts_with(symbol->name, "_Z") && !strstr(symbol->name, "_MOD_") &&
           (symbol->weak || *symbol->name == '_');
}

/* Whether two names of one address may be those of two functions in the source. */
static bool may_be_folded(const struct symbol *one, const struct symbol *other)
{
    return one->sized && other->sized &&
           (one->local || other->local || !(is_library_alias(one) || is_library_alias(other)));
}

/* Keeps one name for each address, and drops labels inside functions. */
static void choose_symbols(struct binary *binary)
{
    VEC_SORT(binary->symbols, by_address);
    struct symbol *symbols = binary->symbols.items;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < binary->symbols.count; i++) {
        const struct symbol *symbol = &symbols[i];
        struct symbol *last = kept ? &symbols[kept - 1] : NULL;
        if (last && last->start == symbol->start) {
            bool better = better_name(symbol, last);
            if (may_be_folded(symbol, last))
                *VEC_PUSH(binary->aliases) = better ? *last : *symbol;
            bool indirect = symbol->indirect || last->indirect;
            if (better)
                *last = *symbol;
            last->indirect = indirect;
        } else if (!last || symbol->sized || !last->sized || symbol->start >= last->end) {
            if (last && !last->sized && last->end > symbol->start)
                last->end = symbol->start;
            symbols[kept++] = *symbol;
        }
    }
    binary->symbols.count = kept;
    VEC_EACH (symbol, binary->symbols) {
        symbol->name = intern_span(binary->pool, symbol->name, strcspn(symbol->name, "@"));
        symbol->kind = symbol->indirect ? SYMBOL_PIECE : symbol_kind_of(symbol->name);
    }
}

void symtab_read(struct binary *binary)
{
    binary->facts.stripped = !read_table(binary, binary->main.elf, SHT_SYMTAB) &&
                             !read_table(binary, binary->separate.elf, SHT_SYMTAB);
    if (binary->facts.stripped)
        read_table(binary, binary->main.elf, SHT_DYNSYM);
    choose_symbols(binary);
}

const struct symbol *binary_symbols(const struct binary *binary, size_t *count)
{
    *count = binary->symbols.count;
    return binary->symbols.items;
}

const struct symbol *binary_symbol_at(const struct binary *binary, uint64_t address)
{
    size_t after = 0;
    for (size_t end = binary->symbols.count; after < end;) {
        size_t middle = (after + end) / 2;
        if (binary->symbols.items[middle].start <= address)
            after = middle + 1;
        else
            end = middle;
    }
    const struct symbol *symbol = after ? &binary->symbols.items[after - 1] : NULL;
    return symbol && address < symbol->end ? symbol : NULL;
}
