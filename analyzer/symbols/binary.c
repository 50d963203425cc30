/* Opening an ELF file and its separate debug file. */
#include "base/clock.h"
#include "symbols/binary_private.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define DEBUG_ROOT "/usr/lib/debug"

static void elf_file_close(struct elf_file *file)
{
    elf_end(file->elf);
    if (file->descriptor >= 0)
        close(file->descriptor);
    *file = (struct elf_file){-1, NULL};
}

static bool elf_file_open(struct elf_file *file, const char *path, struct stat *status,
                          struct error *error)
{
    file->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file->descriptor < 0 || fstat(file->descriptor, status) != 0)
        return fail(error, "%s: %s", path, strerror(errno));
    if (!S_ISREG(status->st_mode))
        return fail(error, "%s: not a regular file", path);
    file->elf = elf_begin(file->descriptor, ELF_C_READ_MMAP, NULL);
    GElf_Ehdr header;
    if (file->elf == NULL || elf_kind(file->elf) != ELF_K_ELF || !gelf_getehdr(file->elf, &header))
        return fail(error, "%s: not an ELF executable or library", path);
    if (header.e_type != ET_EXEC && header.e_type != ET_DYN)
        return fail(error, "%s: an ELF file, but not an executable or library", path);
    if (header.e_shoff > (uint64_t)status->st_size ||
        (uint64_t)header.e_shnum * header.e_shentsize > status->st_size - header.e_shoff)
        return fail(error, "%s: truncated: its section table lies past its end", path);
    return true;
}

static bool open_vdso(struct binary *binary, struct error *error)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the address as a number */
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    if (header == NULL)
        return fail(error, VDSO_PATH ": this kernel has none");
    size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    binary->image = memcpy(allocate(size, 1), header, size);
    binary->main.elf = elf_memory(binary->image, size);
    return binary->main.elf || fail(error, VDSO_PATH ": %s", elf_errmsg(-1));
}

static const char *read_build_id(struct strings *pool, Elf *elf)
{
    const void *bytes = NULL;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);
    if (size <= 0)
        return NULL;
    AUTO_FREE char *hex = allocate(2 * (size_t)size + 1, 1);
    for (ssize_t i = 0; i < size; i++)
        snprintf(hex + 2 * i, 3, "%02x", ((const uint8_t *)bytes)[i]);
    return intern(pool, hex);
}

/* Takes the file at `path`, which it frees, if it was split from this binary:
 * it has the same build id, or failing one the debug link's checksum. */
static bool try_debug_file(struct binary *binary, char *path, GElf_Word crc)
{
    struct stat status;
    struct error ignored;
    bool matches = strcmp(path, binary->path) != 0 &&
                   elf_file_open(&binary->separate, path, &status, &ignored);
    free(path);
    if (matches && binary->facts.build_id) {
        matches = read_build_id(binary->pool, binary->separate.elf) == binary->facts.build_id;
    } else if (matches) {
        size_t size = 0;
        const char *bytes = elf_rawfile(binary->separate.elf, &size);
        matches = bytes && crc32_z(0, (const Bytef *)bytes, size) == crc;
    }
    if (!matches)
        elf_file_close(&binary->separate);
    return matches;
}

/* Looks where GDB does. libdwfl would too, but would also ask debuginfod. */
static void find_debug_file(struct binary *binary)
{
    const char *id = binary->facts.build_id;
    if (id &&
        try_debug_file(binary, format_text(DEBUG_ROOT "/.build-id/%.2s/%s.debug", id, id + 2), 0))
        return;
    GElf_Word crc = 0;
    const char *link = dwelf_elf_gnu_debuglink(binary->main.elf, &crc);
    if (link == NULL)
        return;
    const char *path = binary->path;
    int folder = (int)(base_name(path) - path);
    if (!try_debug_file(binary, format_text("%.*s%s", folder, path, link), crc) &&
        !try_debug_file(binary, format_text("%.*s.debug/%s", folder, path, link), crc))
        try_debug_file(binary, format_text(DEBUG_ROOT "%.*s%s", folder, path, link), crc);
}

static void read_facts(struct binary *binary, const struct stat *status)
{
    Elf *elf = binary->main.elf;
    struct binary_facts *facts = &binary->facts;
    facts->build_id = read_build_id(binary->pool, elf);
    facts->pointer_size = gelf_getclass(elf) == ELFCLASS32 ? 4 : 8;
    facts->big_endian = elf_getident(elf, NULL)[EI_DATA] == ELFDATA2MSB;
    GElf_Ehdr file;
    facts->x86 =
        gelf_getehdr(elf, &file) && (file.e_machine == EM_386 || file.e_machine == EM_X86_64);
    facts->size = (uint64_t)status->st_size;
    facts->mtime_ns = nanoseconds(status->st_mtim);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR))
            continue;
        if (facts->text_end == 0 || header.sh_addr < facts->text_start)
            facts->text_start = header.sh_addr;
        if (header.sh_addr + header.sh_size > facts->text_end)
            facts->text_end = header.sh_addr + header.sh_size;
    }
}

bool binary_open(const char *path, struct strings *pool, struct binary **result,
                 struct error *error)
{
    elf_version(EV_CURRENT);
    struct binary *binary = allocate(1, sizeof *binary);
    binary->pool = pool;
    binary->path = intern(pool, path);
    binary->name = base_name(binary->path);
    binary->main.descriptor = binary->separate.descriptor = -1;

    struct stat status = {0};
    if (!(strcmp(path, VDSO_PATH) == 0 ? open_vdso(binary, error)
                                       : elf_file_open(&binary->main, path, &status, error))) {
        binary_close(binary);
        return false;
    }
    read_facts(binary, &status);
    find_debug_file(binary);
    symtab_read(binary);
    *result = binary;
    return true;
}

void binary_close(struct binary *binary)
{
    if (binary == NULL)
        return;
    debuginfo_close(&binary->debug);
    VEC_FREE(binary->symbols);
    VEC_FREE(binary->aliases);
    VEC_FREE(binary->imports);
    map_deinit(&binary->import_by_slot);
    map_deinit(&binary->ifunc_by_slot);
    elf_file_close(&binary->separate);
    elf_file_close(&binary->main);
    free(binary->image);
    free(binary);
}

void binary_rename(struct binary *binary, const char *name, const char *path)
{
    binary->name = intern(binary->pool, name);
    binary->path = intern(binary->pool, path);
}

const struct binary_facts *binary_facts(const struct binary *binary)
{
    return &binary->facts;
}

const uint8_t *binary_code(struct binary *binary, uint64_t address, size_t size)
{
    size_t file_size = 0;
    const char *file = elf_rawfile(binary->main.elf, &file_size);
    GElf_Phdr segment;
    for (int i = 0; file && gelf_getphdr(binary->main.elf, i, &segment); i++) {
        uint64_t offset = address - segment.p_vaddr;
        if (segment.p_type == PT_LOAD && offset < segment.p_filesz &&
            size <= segment.p_filesz - offset && segment.p_offset <= file_size &&
            segment.p_filesz <= file_size - segment.p_offset)
            return (const uint8_t *)file + segment.p_offset + offset;
    }
    return NULL;
}
