/* Fuzzes `sfprof report`. An input is a byte that chooses a file of a real recording (a
 * process's, a run's, a module's names or a pack, in order of path), and then what replaces it. */
#include "base/gzip.h"
#include "harness.h"

#include <ctype.h>
#include <glob.h>
#include <string.h>
#include <unistd.h>

/* The first report that is refused ends the command, so the choosiest comes last. */
static const char line[] =
    "report recording -f flat -o - -f graph -o - -f lines -o - -f source -o - -f threads -o - "
    "-f workflow -o - -f json -o - -f html -o - -f csv -o - -f folded -o - -f dot -o - "
    "-f memory -o - -f trace -o - -f pprof -o - -f rsf -o - -f gmon -o -";

/* A whole file reaches no code that the rest of the recording does not, so libFuzzer would drop
 * it. Here each file, at each order of size, counts as coverage of its own. */
__attribute__((section("__libfuzzer_extra_counters"), used)) static uint8_t novelty[256][64];

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

/* Replaces the JSON number or string that starts at or after `at`. */
static size_t replace_value(uint8_t *data, size_t size, size_t most, size_t at, unsigned *seed)
{
    static const char *const values[] = {
        "0",    "1",          "2",          "3",           "7",     "-1",
        "65",   "4294967295", "4294967294", "null",        "[]",    "{}",
        "\"\"", "\"main\"",   "true",       "\"\\n<%s,\"", "1e308", "9223372036854775807",
    };
    while (at < size && !(strchr(":,[ ", data[at - 1]) && (isdigit(data[at]) || data[at] == '"')))
        at++;
    size_t end = at;
    while (end < size && !strchr(",]}", data[end]))
        end++;
    const char *value = values[rand_r(seed) % COUNT_OF(values)];
    size_t length = strlen(value);
    if (size - (end - at) + length > most)
        return size;
    memmove(data + at + length, data + end, size - end);
    for (size_t i = 0; i < length; i++)
        data[at + i] = (uint8_t)value[i];
    return size - (end - at) + length;
}

/* libFuzzer's own mutations mostly break a file's framing, and then reach no further than its
 * parser. Three in four are replaced by a change of one field. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    if (size < 16 || rand_r(&seed) % 4 == 0)
        return LLVMFuzzerMutate(data, size, most);
    size_t at = 1 + rand_r(&seed) % (size - 9);
    if (data[1] == '{')
        return replace_value(data, size, most, at, &seed);
    /* Most of a process file is empty. */
    for (int tries = 0; tries < 50 && data[at] == 0; tries++)
        at = 1 + rand_r(&seed) % (size - 9);
    at -= (at - 1) % 4;
    LLVMFuzzerMutate(data + at, 8, 8);
    return size;
}

static glob_t files;
static struct bytes originals[COUNT_OF(novelty)];

static void read_recording(void)
{
    if (glob("recording/{*.sfp,names/*.json.gz,runs/*.json,*.sfpack}", GLOB_BRACE, NULL, &files) !=
            0 ||
        files.gl_pathc > COUNT_OF(originals))
        abort();
    struct error error;
    for (size_t i = 0; i < files.gl_pathc; i++)
        if (!file_read(files.gl_pathv[i], SIZE_MAX, &originals[i], &error))
            abort();
}

/* A report stores the names that it lacked, and removes files that those replace. */
static void restore_recording(void)
{
    glob_t names = {0};
    glob("recording/{names/*,*.sfnames}", GLOB_BRACE, NULL, &names);
    for (size_t i = 0; i < names.gl_pathc; i++)
        unlink(names.gl_pathv[i]);
    globfree(&names);
    for (size_t i = 0; i < files.gl_pathc; i++)
        write_file(files.gl_pathv[i], originals[i].data, originals[i].size);
}

static bool is_gzip(const uint8_t *data, size_t size)
{
    return size > 1 && data[0] == 0x1f && data[1] == 0x8b;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (files.gl_pathc == 0)
        read_recording();
    if (size == 0)
        return 0;
    size_t chosen = data[0] % files.gl_pathc;
    novelty[chosen][__builtin_clzl(size)] = 1;
    /* A mutation of compressed bytes gets no further than their checksum. */
    struct bytes zipped = {0};
    if (is_gzip(originals[chosen].data, originals[chosen].size) && !is_gzip(data + 1, size - 1))
        zipped = gzip(data + 1, size - 1, 1);
    write_file(files.gl_pathv[chosen], zipped.data ? zipped.data : data + 1,
               zipped.data ? zipped.size : size - 1);
    free(zipped.data);
    run_command(command_report, line);
    restore_recording();
    return 0;
}
