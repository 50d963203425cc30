/* Fuzzes `sfprof gprof`. An input is a byte that chooses a command, and then a gmon.out. */
#include "base/file.h"
#include "harness.h"

#include <string.h>

static const char *const commands[] = {
    "gprof program64 input",
    "gprof program32 input",
    "gprof -b -z -T program64 whole64 input input",
    "gprof -l -p -q -C -A -x program64 input",
    "gprof -a -i -p -C -A program32 input whole32 whole32",
    "gprof -F even -E spin -k main/odd -Pfibonacci -q program64 input",
    "gprof -s program64 input",
    "gprof -s program32 input whole32",
};

/* A sum must be readable, and be its own sum. */
static void check_sum(const char *program)
{
    struct bytes sums[2];
    struct error error;
    AUTO_FREE char *line = format_text("gprof -s %.9s gmon.sum", program);
    if (!file_read("gmon.sum", SIZE_MAX, &sums[0], &error) || !run_command(command_gprof, line) ||
        !file_read("gmon.sum", SIZE_MAX, &sums[1], &error) || sums[0].size != sums[1].size ||
        memcmp(sums[0].data, sums[1].data, sums[0].size) != 0)
        abort();
    free(sums[0].data);
    free(sums[1].data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    const char *line = commands[data[0] % COUNT_OF(commands)];
    write_file("input", data + 1, size - 1);
    if (run_command(command_gprof, line) && starts_with(line, "gprof -s"))
        check_sum(strstr(line, "program"));
    return 0;
}
