/* sfprof rounds BEFORE AFTER [BEFORE AFTER]...
 *
 * Takes the seconds of two commands in each round of a trial, and prints their speed-up as JSON. */
#include "base/json.h"
#include "cli/commands.h"
#include "diff/change.h"

#define RISK 0.05

int command_rounds(int argc, char **argv, struct error *error)
{
    uint32_t rounds = (uint32_t)(argc - 1) / 2;
    AUTO_FREE double *times = allocate(2 * (size_t)rounds, sizeof *times);
    bool ok = rounds > 0 && argc % 2 == 1;
    for (uint32_t i = 0; ok && i < 2 * rounds; i++)
        ok = (times[i % 2 * rounds + i / 2] = strtod(argv[i + 1], NULL)) > 0;
    if (!ok) {
        error_set(error, "rounds takes pairs of seconds above 0; it is for the SCons tool");
        return EXIT_USAGE;
    }
    struct speedup speedup = speedup_over_rounds(times, times + rounds, rounds, RISK);
    json_t *document =
        json_pack("{s:f, s:f, s:f, s:b}", "speedup", speedup.median, "speedup_min", speedup.least,
                  "speedup_max", speedup.most, "significant", speedup.significant);
    json_dumpf(document, stdout, 0);
    json_decref(document);
    return EXIT_SUCCESS;
}
