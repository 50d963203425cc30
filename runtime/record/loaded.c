#include "record/loaded.h"

#include "base/sys.h"

#include <link.h>
#include <sys/auxv.h>

/* Ends a walk along a list that changes under us. */
#define MOST_LIBRARIES 8192

static LARGE struct peeker peeker;
static uintptr_t loader_state; /* its struct r_debug */
static uintptr_t loader;
static uintptr_t vdso;
static uintptr_t program_entry;
static LARGE char name[PATH_BYTES];

static void read_build_id(uintptr_t at, const ElfW(Phdr) * segment, struct sfp_module *record)
{
    size_t unit = segment->p_align == 8 ? 8 : 4;
    uintptr_t end = at + segment->p_memsz;
    struct {
        ElfW(Nhdr) header;
        char owner[4];
    } note;
    while (at + sizeof note <= end && peek(&peeker, at, &note, sizeof note)) {
        size_t size = note.header.n_descsz;
        at = round_up(at + sizeof note.header + note.header.n_namesz, unit);
        if (note.header.n_type == NT_GNU_BUILD_ID && text_equal(note.owner, "GNU") &&
            size <= sizeof record->build_id && peek(&peeker, at, record->build_id, size))
            record->build_id_size = size;
        at = round_up(at + size, unit);
    }
}

static void find_loader_state(uintptr_t dynamic)
{
    ElfW(Dyn) entry;
    for (; peek(&peeker, dynamic, &entry, sizeof entry) && entry.d_tag; dynamic += sizeof entry)
        if (entry.d_tag == DT_DEBUG)
            loader_state = entry.d_un.d_ptr;
}

static struct span segment_holding(uintptr_t bias, uintptr_t headers, size_t count,
                                   uintptr_t address)
{
    ElfW(Phdr) segment;
    for (size_t i = 0;
         i < count && peek(&peeker, headers + i * sizeof segment, &segment, sizeof segment); i++) {
        struct span span = {bias + segment.p_vaddr, bias + segment.p_vaddr + segment.p_filesz};
        if (segment.p_type == PT_LOAD && span_holds(span, address))
            return span;
    }
    return (struct span){0};
}

/* Fills `loaded` from the program headers, given its bias and entry. */
static bool read_segments(struct loaded *loaded, uintptr_t headers, size_t count)
{
    struct placement *placement = &loaded->placement;
    loaded->record = (struct sfp_module){0};
    for (size_t i = 0; i < count; i++) {
        ElfW(Phdr) segment;
        if (!peek(&peeker, headers + i * sizeof segment, &segment, sizeof segment))
            return false;
        if (segment.p_type == PT_PHDR && !placement->entry)
            placement->bias = headers - segment.p_vaddr;
        uintptr_t start = placement->bias + segment.p_vaddr;
        if (segment.p_type == PT_LOAD && segment.p_offset == 0)
            placement->header = start;
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X)) {
            if (!placement->code.end)
                placement->code.start = start;
            placement->code.end = start + segment.p_memsz;
        } else if (segment.p_type == PT_GNU_EH_FRAME) {
            placement->unwind_table = start;
            placement->tables = segment_holding(placement->bias, headers, count, start);
        } else if (segment.p_type == PT_NOTE) {
            read_build_id(start, &segment, &loaded->record);
        } else if (segment.p_type == PT_DYNAMIC && !placement->entry) {
            find_loader_state(start);
        }
    }
    loaded->record.bias = placement->bias;
    return true;
}

static bool read_link(const char *link, char *path)
{
    long length = SYS(readlinkat, AT_FDCWD, link, path, PATH_BYTES - 1);
    path[larger(length, 0)] = '\0';
    const char *end = text_find(path, " (deleted)");
    if (end && !*end)
        path[length - (long)text_length(" (deleted)")] = '\0';
    return length > 0;
}

/* The kernel's name for the file, which no chdir has spoilt. */
static bool read_mapped_path(struct loaded *loaded)
{
    char link[64];
    text_format(link, sizeof link, "/proc/self/map_files/%lx-%lx",
                loaded->placement.code.start & ~(PAGE_BYTES - 1),
                round_up(loaded->placement.code.end, PAGE_BYTES));
    return read_link(link, loaded->path);
}

static void make_absolute(const char *given, char *path)
{
    size_t length = 0;
    if (given[0] != '/' && SYS(getcwd, path, PATH_BYTES - 1) > 0) {
        length = text_length(path);
        path[length++] = '/';
    }
    text_format(path + length, PATH_BYTES - length, "%s", given);
}

static void identify_by_date(struct loaded *loaded)
{
    struct stat status;
    if (loaded->record.build_id_size || file_status(loaded->path, &status) < 0)
        return;
    loaded->record.file_size = status.st_size;
    loaded->record.mtime_ns = status.st_mtim.tv_sec * SECOND + status.st_mtim.tv_nsec;
}

bool loaded_find_program(struct loaded *loaded)
{
    peeker_forget(&peeker);
    loaded->placement = (struct placement){.permanent = true};
    if (!read_segments(loaded, getauxval(AT_PHDR), getauxval(AT_PHNUM)))
        return false;
    loader = getauxval(AT_BASE);
    vdso = getauxval(AT_SYSINFO_EHDR);
    program_entry = getauxval(AT_ENTRY);
    loaded->record.flags = SFP_MODULE_PROGRAM;
    /* With no interpreter, the kernel ran the loader itself, and "exe" names that. */
    if (!(loader ? read_link("/proc/self/exe", loaded->path) : read_mapped_path(loaded)))
        make_absolute((const char *)getauxval(AT_EXECFN), loaded->path);
    identify_by_date(loaded);
    return true;
}

/* Returns 0 if the library has gone. Leaves the loader's name for it in `name`. */
static uint64_t fingerprint(uintptr_t entry, uintptr_t bias)
{
    struct link_map library;
    if (!peek(&peeker, entry, &library, sizeof library) || library.l_addr != bias ||
        !peek_text(&peeker, (uintptr_t)library.l_name, name, sizeof name))
        return 0;
    uint64_t hash = 0;
    for (const char *letter = name; *letter; letter++)
        hash = scramble(hash + (uint8_t)*letter);
    /* Linkers put the headers and the build id first. */
    for (uintptr_t at = bias, word; at < bias + 1024; at += sizeof word) {
        if (!peek_word(&peeker, at, &word))
            return 0;
        hash = scramble(hash + word);
    }
    return hash | 1;
}

/* The library that starts nearest below `address`. */
static struct placement nearest_library(uintptr_t address)
{
    struct placement nearest = {0};
    struct link_map library;
    uintptr_t entry = 0;
    peek_word(&peeker, loader_state + offsetof(struct r_debug, r_map), &entry);
    for (int i = 0; i < MOST_LIBRARIES && peek(&peeker, entry, &library, sizeof library); i++) {
        if (library.l_addr <= address && library.l_addr > nearest.bias)
            nearest = (struct placement){.bias = library.l_addr, .entry = entry};
        /* dlopen adds to the end of the list, so all up to the loader were there first. */
        nearest.permanent |= loader && library.l_addr == loader;
        entry = (uintptr_t)library.l_next;
    }
    return nearest;
}

bool loaded_find(uintptr_t address, struct loaded *loaded)
{
    peeker_forget(&peeker);
    struct placement *placement = &loaded->placement;
    *placement = nearest_library(address);
    ElfW(Ehdr) header;
    if (!peek(&peeker, placement->bias, &header, sizeof header) ||
        !text_after((const char *)header.e_ident, ELFMAG) ||
        !read_segments(loaded, placement->bias + header.e_phoff, header.e_phnum) ||
        !span_holds(placement->code, address))
        return false;
    placement->fingerprint = fingerprint(placement->entry, placement->bias);
    placement->is_loader = placement->bias == loader;
    if (placement->bias == vdso)
        text_format(loaded->path, sizeof loaded->path, "[vdso]");
    else if (name[0] == '/' || !read_mapped_path(loaded))
        make_absolute(name, loaded->path);
    if (span_holds(placement->code, (uintptr_t)loaded_find))
        loaded->record.flags = SFP_MODULE_RUNTIME;
    identify_by_date(loaded);
    return placement->fingerprint != 0;
}

uintptr_t loaded_next(uintptr_t *entry, struct loaded *loaded)
{
    peeker_forget(&peeker);
    if (!*entry) /* the program's, which comes first */
        peek_word(&peeker, loader_state + offsetof(struct r_debug, r_map), entry);
    struct link_map library;
    ElfW(Ehdr) header;
    if (!peek_word(&peeker, *entry + offsetof(struct link_map, l_next), entry) ||
        !peek(&peeker, *entry, &library, sizeof library) ||
        !peek_text(&peeker, (uintptr_t)library.l_name, loaded->path, sizeof loaded->path) ||
        !peek(&peeker, library.l_addr, &header, sizeof header))
        return 0;
    loaded->placement = (struct placement){.bias = library.l_addr, .entry = *entry};
    read_segments(loaded, library.l_addr + header.e_phoff, header.e_phnum);
    return loaded->placement.code.start;
}

bool loaded_is_still_there(const struct placement *placement)
{
    peeker_forget(&peeker);
    return placement->permanent ||
           fingerprint(placement->entry, placement->bias) == placement->fingerprint;
}

uintptr_t loaded_program_entry(void)
{
    return program_entry;
}
