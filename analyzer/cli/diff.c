/* sfprof diff: what changed between two recordings. */
#include "diff/diff.h"
#include "base/file.h"
#include "cli/commands.h"
#include "cli/open.h"

#include <getopt.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

static const char usage[] =
    "usage: sfprof diff [OPTION]... BEFORE AFTER\n"
    "Compares two recordings by Flow and by source function, in seconds per run. Several runs in\n"
    "each folder make smaller changes visible. Either may be a summary, such as\n"
    "profile/previous.json.\n"
    "\n"
    "  -f, --format=F         text (the default), brief, json or html\n"
    "  -o, --output=FILE      where to write it\n"
    "  --fail-above=PERCENT   exit with 1 if CPU time grew by more than this, and than noise\n";

typedef void diff_printer(const struct diff *diff, FILE *out);

struct request {
    diff_printer *print;
    const char *path;
    double limit; /* in percent */
    bool help;
};

static bool parse_limit(const char *text, double *limit)
{
    char *end;
    *limit = strtod(text, &end);
    return end != text && (*end == '\0' || strcmp(end, "%") == 0) && *limit >= 0;
}

static diff_printer *find_printer(const char *name)
{
    return strcmp(name, "text") == 0    ? diff_print_text
           : strcmp(name, "brief") == 0 ? diff_print_brief
           : strcmp(name, "json") == 0  ? diff_print_json
           : strcmp(name, "html") == 0  ? diff_print_html
                                        : NULL;
}

static int parse_options(int argc, char **argv, struct request *request, struct error *error)
{
    static const struct option options[] = {
        {"format", required_argument, NULL, 'f'},
        {"output", required_argument, NULL, 'o'},
        {"fail-above", required_argument, NULL, 'a'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    for (int found; (found = getopt_long(argc, argv, ":f:o:h", options, NULL)) != -1;) {
        switch (found) {
        case 'f':
            request->print = find_printer(optarg);
            if (request->print)
                break;
            error_set(error, "unknown format '%s'; diff writes text, brief, json or html", optarg);
            return EXIT_USAGE;
        case 'o':
            request->path = optarg;
            break;
        case 'a':
            if (parse_limit(optarg, &request->limit))
                break;
            error_set(error, "--fail-above takes a percentage such as 10 or 2.5, not '%s'", optarg);
            return EXIT_USAGE;
        case 'h':
            request->help = true;
            return EXIT_SUCCESS;
        default:
            return refuse_option(found, argv, error);
        }
    }
    if (argc - optind == 2)
        return EXIT_SUCCESS;
    error_set(error, "diff takes two recordings, BEFORE and AFTER; see 'sfprof diff --help'");
    return EXIT_USAGE;
}

static bool load_side(const char *folder, struct profile *profile, struct diff_side *side,
                      struct error *error)
{
    *side = (struct diff_side){.folder = folder};
    struct stat status;
    if (ends_with(folder, ".json") && !(stat(folder, &status) == 0 && S_ISDIR(status.st_mode)))
        return summary_read(folder, &side->summary, error);
    if (!profile_open(&folder, 1, &(struct selection){0}, profile, error))
        return false;
    print_warnings(profile);
    side->profile = profile;
    return true;
}

static bool write_diff(const struct diff *diff, const struct request *request, struct error *error)
{
    struct output output;
    if (!output_open(&output, request->path, error))
        return false;
    request->print(diff, output.stream);
    return output_close(&output, true, error);
}

static bool check_limit(const struct diff *diff, double limit, struct error *error)
{
    const struct change *cpu = &diff->cpu;
    if (cpu->failure && isfinite(limit))
        return fail(error, "a Flow failed or did not end, so the limit of %g%% cannot be checked",
                    limit);
    if (!(change_percent(cpu) > limit))
        return true;
    AUTO_FREE char *fact = format_text("%s takes %.1f%% more CPU time than %s (%.3f s a run, up "
                                       "from %.3f s), past the limit of %g%%",
                                       diff->after.folder, change_percent(cpu), diff->before.folder,
                                       cpu->after, cpu->before, limit);
    if (cpu->significant)
        return fail(error, "%s", fact);
    fprintf(stderr, "sfprof: warning: %s, but within noise; more runs would tell\n", fact);
    return true;
}

int command_diff(int argc, char **argv, struct error *error)
{
    struct request request = {.print = diff_print_text, .limit = INFINITY};
    int status = parse_options(argc, argv, &request, error);
    if (request.help)
        fputs(usage, stdout);
    if (request.help || status != EXIT_SUCCESS)
        return status;

    struct profile before = {0};
    struct profile after = {0};
    struct diff diff = {0};
    bool ok = load_side(argv[optind], &before, &diff.before, error) &&
              load_side(argv[optind + 1], &after, &diff.after, error);
    if (ok)
        diff_compare(&diff);
    ok = ok && write_diff(&diff, &request, error) && check_limit(&diff, request.limit, error);
    diff_deinit(&diff);
    profile_deinit(&before);
    profile_deinit(&after);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
