/* sfprof samples DIR
 *
 * Prints a recording's CPU time by instruction, as JSON. The roofline times its loops with it. */
#include "base/json.h"
#include "cli/commands.h"
#include "cli/open.h"

#include <limits.h>
#include <unistd.h>

static json_t *instruction_json(const struct profile *profile, const struct instruction *each)
{
    const struct line *line = each->line == NONE ? NULL : &profile->lines.items[each->line];
    return json_pack("{s:o, s:I, s:f, s:o, s:o, s:i}", "module", json_text(each->module), "address",
                     (json_int_t)each->address, "seconds", each->seconds, "function",
                     json_text(profile->functions.items[each->function].name), "file",
                     json_text(line ? line->file : NULL), "line", line ? line->line : 0);
}

static void print_samples(const struct profile *profile)
{
    json_t *samples = json_array();
    VEC_EACH (each, profile->instructions)
        json_array_append_new(samples, instruction_json(profile, each));
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    bool is_local = true;
    VEC_EACH (process, profile->processes)
        is_local &= starts_with(host, process->host);
    json_t *document =
        json_pack("{s:f, s:f, s:i, s:b, s:o}", "cpu_seconds", profile->sum[METRIC_CPU],
                  "sample_seconds", profile->sample_seconds, "ranks", profile->ranks.count,
                  "is_local", is_local, "samples", samples);
    json_dumpf(document, stdout, 0);
    json_decref(document);
}

int command_samples(int argc, char **argv, struct error *error)
{
    if (argc != 2) {
        error_set(error, "samples takes one recording; it is for the SCons tool");
        return EXIT_USAGE;
    }
    struct profile profile = {0};
    bool ok =
        profile_open((const char *const *)argv + 1, 1, &(struct selection){0}, &profile, error);
    if (ok)
        print_samples(&profile);
    profile_deinit(&profile);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
