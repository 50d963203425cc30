#include "python/functions.h"

#include "base/index.h"
#include "base/text.h"
#include "record/store.h"

static struct {
    struct lock lock;
    struct index numbers; /* by a hash of the name, file and line */
    uint32_t count;
} functions;

static LARGE char folder[PATH_BYTES];
static int64_t start_ns;

void python_functions_init(void)
{
    if (SYS(getcwd, folder, sizeof folder) <= 0)
        folder[0] = '\0';
    start_ns = clock_ns(CLOCK_REALTIME);
}

void python_functions_start(void)
{
    functions = (__typeof__(functions)){0};
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    for (; *text; text++)
        hash = (hash ^ (uint8_t)*text) * UINT64_C(0x100000001b3);
    return scramble(hash);
}

static uint32_t add(const char *name, const char *file, uint32_t first_line)
{
    static LARGE char path[PATH_BYTES];
    /* Before 3.9 a script has the name that it was given. Code with no file has one in <>. */
    if (*file == '/' || *file == '<' || *folder != '/')
        text_format(path, sizeof path, "%s", file);
    else
        text_format(path, sizeof path, "%s/%s", folder, text_after(file, "./") ? file + 2 : file);
    size_t name_size = text_length(name) + 1, path_size = text_length(path) + 1;
    struct sfp_python_function *function =
        store_reserve(functions.count + 1, sizeof *function + name_size + path_size);
    if (!function)
        return 0;
    function->first_line = first_line;
    struct stat status;
    if (*path == '/' && file_status(path, &status) == 0) {
        int64_t mtime_ns = status.st_mtim.tv_sec * SECOND + status.st_mtim.tv_nsec;
        /* A file that has changed since may not be what the interpreter read. */
        function->mtime_ns = mtime_ns <= start_ns ? mtime_ns : 0;
        function->file_size = mtime_ns <= start_ns ? status.st_size : 0;
    }
    text_format((char *)(function + 1), name_size, "%s", name);
    text_format((char *)(function + 1) + name_size, path_size, "%s", path);
    store_publish(function, SFP_CHUNK_PYTHON);
    return ++functions.count;
}

uint32_t python_function_number(const char *name, const char *file, uint32_t first_line)
{
    uint64_t key = hash_text(hash_text(scramble(first_line), name), file) | 1;
    lock(&functions.lock);
    uint32_t number = (uintptr_t)index_find(&functions.numbers, key);
    if (!number && functions.count < SFP_PYTHON_FUNCTIONS - 1 &&
        index_make_room(&functions.numbers) && (number = add(name, file, first_line)))
        index_add(&functions.numbers, key, (void *)(uintptr_t)number);
    unlock(&functions.lock);
    return number;
}
