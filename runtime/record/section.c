#include "record/section.h"

#include "base/sys.h"

#include <link.h>

#define MOST_BYTES (64 << 20)
#define COMPRESSED (1 << 11) /* SHF_COMPRESSED, which is newer than some headers */

/* Linkers put the headers and the build id first. */
static bool is_loaded_file(long fd, const struct placement *placement)
{
    static LARGE struct peeker peeker;
    static LARGE uintptr_t words[128];
    peeker_forget(&peeker);
    if (!file_read_at(fd, 0, words, sizeof words))
        return false;
    uintptr_t word;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (!peek_word(&peeker, placement->header + i * sizeof word, &word) || word != words[i])
            return false;
    return true;
}

static bool find(long fd, const char *wanted, ElfW(Shdr) * section)
{
    ElfW(Ehdr) file = {0};
    ElfW(Shdr) names = {0};
    if (!file_read_at(fd, 0, &file, sizeof file) ||
        !file_read_at(fd, file.e_shoff + file.e_shstrndx * sizeof names, &names, sizeof names))
        return false;
    for (size_t i = 0; i < file.e_shnum; i++) {
        char name[32] = {0};
        if (file_read_at(fd, file.e_shoff + i * sizeof *section, section, sizeof *section) &&
            file_read_at(fd, names.sh_offset + section->sh_name, name, sizeof name - 1) &&
            text_equal(name, wanted))
            return true;
    }
    return false;
}

struct span section_read(const char *path, const struct placement *placement, const char *name)
{
    struct span span = {0};
    long fd = file_open(path, O_RDONLY | O_NONBLOCK);
    ElfW(Shdr) section = {0};
    if (fd >= 0 && is_loaded_file(fd, placement) && find(fd, name, &section) &&
        !(section.sh_flags & COMPRESSED) && section.sh_size <= MOST_BYTES) {
        void *copy = pages_new(section.sh_size);
        if (copy && file_read_at(fd, section.sh_offset, copy, section.sh_size))
            span = (struct span){(uintptr_t)copy, (uintptr_t)copy + section.sh_size};
    }
    SYS(close, fd);
    return span;
}
