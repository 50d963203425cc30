/* Fuzzes `sfprof report`. An input is a byte that chooses a file of a real recording (a
 * process's, a run's or a module's names, in order of path), and then what replaces it. */
#include "base/file.h"
#include "harness.h"

#include <glob.h>

/* The first report that is refused ends the command, so the choosiest comes last. */
static const char line[] =
    "report recording -f flat -o - -f graph -o - -f lines -o - -f source -o - -f threads -o - "
    "-f workflow -o - -f json -o - -f csv -o - -f folded -o - -f dot -o - "
    "-f pprof -o - -f rsf -o - -f gmon -o -";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static glob_t files;
    if (files.gl_pathc == 0 &&
        glob("recording/{*.sfp,names/*.json,runs/*.json}", GLOB_BRACE, NULL, &files) != 0)
        abort();
    if (size == 0)
        return 0;

    const char *path = files.gl_pathv[data[0] % files.gl_pathc];
    struct bytes original;
    struct error error;
    if (!file_read(path, SIZE_MAX, &original, &error))
        abort();
    write_file(path, data + 1, size - 1);
    run_command(command_report, line);
    write_file(path, original.data, original.size);
    free(original.data);
    return 0;
}
