/* sfprof plan: how to split the cores into jobs and threads for a recorded workflow. */
#include "cli/commands.h"
#include "cli/open.h"
#include "report/plans.h"
#include "report/text/text.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_FOLDER "profile"
enum { MOST_NODES = 100000 };

static const char usage[] =
    "usage: sfprof plan [OPTION]... [DIR]\n"
    "Predicts the time and memory of each split of the cores into jobs and threads, for the\n"
    "workflow that 'scons profile=1' recorded in DIR (default: " DEFAULT_FOLDER ").\n"
    "\n"
    "  --cores=N        of the machine, or of each node (default: as recorded)\n"
    "  --memory=BYTES   likewise, such as 4000000000, 4GB or 4G\n"
    "  --nodes=N        plan for pscons on so many nodes, with the Slurm request\n"
    "  -f, --format=F   text (the default) or json\n";

struct request {
    const char *folder;
    bool json;
    bool help;
};

static bool parse_count(const char *option, const char *text, long most, uint32_t *count,
                        struct error *error)
{
    char *end;
    long value = strtol(text, &end, 10);
    if (end == text || *end != '\0' || value < 1 || value > most)
        return fail(error, "%s takes a whole number from 1 to %ld, not '%s'", option, most, text);
    *count = (uint32_t)value;
    return true;
}

/* GB is 1000 MB, as in the reports. G and GiB are 1024 M, as in Slurm. */
static bool parse_bytes(const char *text, uint64_t *bytes, struct error *error)
{
    static const char prefixes[] = "KMGT";
    char *unit;
    double value = strtod(text, &unit);
    const char *prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
    if (prefix) {
        unit++;
        value *= pow(strcasecmp(unit, "B") == 0 ? 1000 : 1024, (double)(prefix - prefixes + 1));
        unit += *unit == 'i';
    }
    if ((*unit && strcasecmp(unit, "B") != 0) || !(value >= 1 && value < 1e18))
        return fail(error, "--memory takes a size such as 4000000000, 4GB or 4G, not '%s'", text);
    *bytes = (uint64_t)value;
    return true;
}

static bool parse_option(int found, const char *value, struct request *request,
                         struct planning *planning, struct error *error)
{
    switch (found) {
    case 'c':
        return parse_count("--cores", value, MOST_CORES, &planning->cores, error);
    case 'n':
        return parse_count("--nodes", value, MOST_NODES, &planning->nodes, error);
    case 'm':
        return parse_bytes(value, &planning->memory_bytes, error);
    default:
        request->json = strcmp(value, "json") == 0;
        return request->json || strcmp(value, "text") == 0 ||
               fail(error, "unknown format '%s'; plan writes text or json", value);
    }
}

static int parse_options(int argc, char **argv, struct request *request, struct planning *planning,
                         struct error *error)
{
    static const struct option options[] = {
        {"cores", required_argument, NULL, 'c'}, {"memory", required_argument, NULL, 'm'},
        {"nodes", required_argument, NULL, 'n'}, {"format", required_argument, NULL, 'f'},
        {"help", no_argument, NULL, 'h'},        {0},
    };
    for (int found; (found = getopt_long(argc, argv, ":f:h", options, NULL)) != -1;) {
        request->help = found == 'h';
        if (request->help)
            return EXIT_SUCCESS;
        if (found == '?' || found == ':')
            return refuse_option(found, argv, error);
        if (!parse_option(found, optarg, request, planning, error))
            return EXIT_USAGE;
    }
    request->folder = optind < argc ? argv[optind] : DEFAULT_FOLDER;
    if (argc - optind <= 1)
        return EXIT_SUCCESS;
    error_set(error, "plan takes one folder; see 'sfprof plan --help'");
    return EXIT_USAGE;
}

static bool refuse_memory(const struct build *build, const struct planning *planning,
                          struct error *error)
{
    const struct build_step *largest = build->steps.items;
    VEC_EACH (step, build->steps)
        largest = step->work.peak_bytes > largest->work.peak_bytes ? step : largest;
    return fail(error,
                "no plan fits in %s of memory: the smallest needs %s, and the Flow for %s alone %s",
                size_text(planning->memory_bytes).text, size_text(planning->least_bytes).text,
                largest->target, size_text(largest->work.peak_bytes).text);
}

static bool make_plans(const struct profile *profile, const char *folder, struct planning *planning,
                       struct error *error)
{
    if (profile->build.jobs == 0)
        return fail(error,
                    "%s: does not say which Flow needs which; name the folder " DEFAULT_FOLDER
                    " of one project, after 'scons profile=1'",
                    folder);
    if (profile->build.critical_path.count == 0)
        return fail(error, "%s: none of its Flows was recorded", folder);
    planning->cores = planning->cores ? planning->cores : profile->machine.cores;
    if (planning->memory_bytes == 0)
        planning->memory_bytes = profile->machine.memory_bytes;
    if (planning->cores == 0 || planning->memory_bytes == 0)
        return fail(error, "%s: the recorded machine is not known; give --cores and --memory",
                    folder);
    plan_splits(&profile->build, planning);
    plan_assumptions(profile, planning);
    return planning->plans.count > 0 || refuse_memory(&profile->build, planning, error);
}

static bool open_workflow(const char *folder, struct profile *profile, struct error *error)
{
    if (access(folder, F_OK) != 0)
        return fail(error, "%s: %s; record the workflow with 'scons profile=1'", folder,
                    strerror(errno));
    bool ok = profile_open(&folder, 1, &(struct selection){0}, profile, error);
    print_warnings(profile);
    return ok;
}

int command_plan(int argc, char **argv, struct error *error)
{
    struct request request = {0};
    struct planning planning = {0};
    int status = parse_options(argc, argv, &request, &planning, error);
    if (request.help)
        fputs(usage, stdout);
    if (request.folder == NULL || status != EXIT_SUCCESS)
        return status;

    struct profile profile = {0};
    bool ok = open_workflow(request.folder, &profile, error) &&
              make_plans(&profile, request.folder, &planning, error);
    if (ok)
        (request.json ? print_plans_json : print_plans)(&profile, &planning, stdout);
    planning_deinit(&planning);
    profile_deinit(&profile);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
