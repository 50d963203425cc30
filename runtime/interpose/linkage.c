#include "interpose/linkage.h"

#include "base/text.h"

#include <sys/mman.h>

static const Elf64_Phdr *find_segment(const struct dl_phdr_info *file, uint32_t type)
{
    for (int i = 0; i < file->dlpi_phnum; i++)
        if (file->dlpi_phdr[i].p_type == type)
            return &file->dlpi_phdr[i];
    return NULL;
}

static const Elf64_Phdr *segment_at(const struct dl_phdr_info *file, uintptr_t address)
{
    for (const Elf64_Phdr *at = file->dlpi_phdr; at < file->dlpi_phdr + file->dlpi_phnum; at++)
        if (at->p_type == PT_LOAD && address - file->dlpi_addr - at->p_vaddr < at->p_memsz)
            return at;
    return NULL;
}

bool linkage_holds(const struct linkage *linkage, uintptr_t address)
{
    return segment_at(linkage->file, address);
}

/* The loader adds the bias to these, unless their section is read-only, as the kernel's is. */
static const void *pointer(const struct dl_phdr_info *file, uintptr_t value)
{
    return (const void *)(!value || segment_at(file, value) ? value : value + file->dlpi_addr);
}

bool linkage_read(struct linkage *linkage, const struct dl_phdr_info *file)
{
    const Elf64_Phdr *dynamic = find_segment(file, PT_DYNAMIC);
    if (!dynamic)
        return false;
    uint64_t values[DT_JMPREL + 1] = {0}, gnu_hash = 0, relative = 0;
    for (const Elf64_Dyn *at = (const void *)(file->dlpi_addr + dynamic->p_vaddr); at->d_tag; at++)
        if ((uint64_t)at->d_tag < COUNT_OF(values))
            values[at->d_tag] = at->d_un.d_val;
        else if (at->d_tag == DT_GNU_HASH)
            gnu_hash = at->d_un.d_val;
        else if (at->d_tag == DT_RELACOUNT)
            relative = at->d_un.d_val;
    const char *strings = pointer(file, values[DT_STRTAB]);
    const Elf64_Rela *data = pointer(file, values[DT_RELA]);
    *linkage = (struct linkage){
        .file = file,
        .soname = strings ? strings + values[DT_SONAME] : "",
        .strings = strings,
        .symbols = pointer(file, values[DT_SYMTAB]),
        .gnu_hash = pointer(file, gnu_hash),
        .sysv_hash = pointer(file, values[DT_HASH]),
        .tables = {{pointer(file, values[DT_JMPREL]), values[DT_PLTRELSZ] / sizeof *data},
                   {data + relative, values[DT_RELASZ] / sizeof *data - relative}},
    };
    return strings && linkage->symbols;
}

static bool defines(const struct linkage *linkage, uint32_t index, const char *name)
{
    const Elf64_Sym *symbol = &linkage->symbols[index];
    return symbol->st_shndx != SHN_UNDEF && text_equal(linkage->strings + symbol->st_name, name);
}

/* These two give a symbol's index, or 0. */
static uint32_t find_gnu(const struct linkage *linkage, const char *name)
{
    uint32_t hash = 5381;
    for (const char *at = name; *at; at++)
        hash = hash * 33 + (uint8_t)*at;
    const uint32_t *table = linkage->gnu_hash;
    uint32_t bucket_count = table[0], first_symbol = table[1], filter_words = table[2];
    const uint64_t *filter = (const uint64_t *)(table + 4);
    if (!bucket_count || !(filter[hash / 64 & (filter_words - 1)] >> hash % 64 & 1))
        return 0;
    const uint32_t *buckets = (const uint32_t *)(filter + filter_words);
    for (uint32_t index = buckets[hash % bucket_count]; index; index++) {
        uint32_t stored = buckets[bucket_count + index - first_symbol];
        if ((stored | 1) == (hash | 1) && defines(linkage, index, name))
            return index;
        if (stored & 1)
            break;
    }
    return 0;
}

static uint32_t find_sysv(const struct linkage *linkage, const char *name)
{
    uint32_t hash = 0;
    for (const char *at = name; *at; at++) {
        hash = (hash << 4) + (uint8_t)*at;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    uint32_t bucket_count = linkage->sysv_hash[0];
    const uint32_t *buckets = linkage->sysv_hash + 2;
    uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0;
    while (index && !defines(linkage, index, name))
        index = buckets[bucket_count + index];
    return index;
}

void *linkage_find(const struct linkage *linkage, const char *name)
{
    uint32_t index = linkage->gnu_hash    ? find_gnu(linkage, name)
                     : linkage->sysv_hash ? find_sysv(linkage, name)
                                          : 0;
    return index ? (void *)(linkage->file->dlpi_addr + linkage->symbols[index].st_value) : NULL;
}

static uintptr_t page_of(uintptr_t address)
{
    return address & ~(PAGE_BYTES - 1);
}

/* The loader has made the whole pages of PT_GNU_RELRO read-only. */
static bool write_entry(const struct dl_phdr_info *file, void **entry, void *value)
{
    const Elf64_Phdr *segment = segment_at(file, (uintptr_t)entry);
    const Elf64_Phdr *sealed = find_segment(file, PT_GNU_RELRO);
    uintptr_t page = page_of((uintptr_t)entry);
    uintptr_t start = sealed ? file->dlpi_addr + sealed->p_vaddr : 0;
    bool read_only = sealed && page >= page_of(start) && page < page_of(start + sealed->p_memsz);
    if (!segment || !(segment->p_flags & PF_W) ||
        (read_only && SYS(mprotect, page, PAGE_BYTES, PROT_READ | PROT_WRITE) < 0))
        return false;
    STORE(*entry, value);
    if (read_only)
        SYS(mprotect, page, PAGE_BYTES, PROT_READ);
    return true;
}

bool linkage_redirect(const struct linkage *linkage,
                      void *(*choose)(const char *name, void *value, void *context), void *context)
{
    bool whole = true;
    for (size_t table = 0; table < COUNT_OF(linkage->tables); table++)
        for (size_t i = 0; i < linkage->tables[table].count; i++) {
            const Elf64_Rela *relocation = &linkage->tables[table].items[i];
            uint32_t type = ELF64_R_TYPE(relocation->r_info);
            const Elf64_Sym *symbol = &linkage->symbols[ELF64_R_SYM(relocation->r_info)];
            if (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT)
                continue;
            void **entry = (void **)(linkage->file->dlpi_addr + relocation->r_offset);
            void *value = choose(linkage->strings + symbol->st_name, *entry, context);
            whole &= !value || write_entry(linkage->file, entry, value);
        }
    return whole;
}
