/* sfprof report: reads recordings once, and writes any number of reports. */
#include "report/report.h"
#include "base/file.h"
#include "cli/commands.h"
#include "cli/open.h"
#include "diff/summary.h"
#include "findings/findings.h"
#include "format.h"
#include "plan/plan.h"
#include "report/text/source_text.h"

#include <getopt.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#define FLAT_PARTS                                                                                 \
    report_summary, report_flat, report_modules, report_waits, report_regions, report_ranks,       \
        report_mpi_calls, report_devices, report_roofline

static bool blank_line(const struct profile *profile, FILE *out, struct error *error)
{
    (void)profile;
    (void)error;
    putc('\n', out);
    return true;
}

struct format {
    const char *name;
    const char *purpose;
    bool binary;
    report_writer *parts[12];
};

static const struct format both = {"", "", false, {FLAT_PARTS, blank_line, report_graph}};

static const struct format formats[] = {
    {"flat",
     "functions by their own time; waiting, OpenMP regions, MPI, devices",
     false,
     {FLAT_PARTS}},
    {"graph", "each function with its callers and callees", false, {report_summary, report_graph}},
    {"lines", "the hottest source lines", false, {report_summary, report_lines}},
    {"source",
     "the source of the hot functions, with times",
     false,
     {report_summary, report_source}},
    {"threads", "each process and thread", false, {report_summary, report_threads}},
    {"memory",
     "what holds the memory at the peak; page faults",
     false,
     {report_summary, report_memory, report_other_metrics}},
    {"workflow",
     "Flows and their stages",
     false,
     {report_workflow_summary, report_workflow, report_roofline}},
    {"html", "a page with all of it", false, {report_html}},
    {"json", "all of it, for scripts", false, {report_json}},
    {"summary", "the totals and each Flow's time, for a later diff", false, {report_summary_file}},
    {"csv", "the flat profile, for spreadsheets", false, {report_csv}},
    {"rsf", "the flat profile, for Madagascar", true, {report_rsf}},
    {"folded", "stacks, for flame graph tools", false, {report_folded}},
    {"pprof", "stacks, for pprof", true, {report_pprof}},
    {"trace", "Flows, processes and threads over time, for Perfetto", false, {report_trace}},
    {"dot", "the call graph, for Graphviz", false, {report_dot}},
    {"gmon", "a gmon.out, for GNU gprof", true, {report_gmon}},
};

struct job {
    const struct format *format; /* NULL until named */
    const char *path;            /* NULL for standard output */
};

struct request {
    VEC(struct job) jobs;
    struct selection selection;
    const char *list; /* for the SCons tool: a file of more folders than a command line holds */
    VEC(const char *) folders;
    bool help;
};

static void print_usage(void)
{
    puts("usage: sfprof report [OPTION]... [DIR]...\n"
         "Sums the recordings (default: " SFP_DEFAULT_FOLDER ") and reports on them.\n"
         "\n"
         "  -f, --format=F      one of the formats below (default: flat and graph)\n"
         "  -o, --output=FILE   where to write it; repeat -f and -o for several reports\n"
         "  --encoding=NAME     of source files that are not UTF-8 (default: the locale's)\n"
         "  --rank=N            only this MPI rank\n"
         "  --program=NAME      only this program's processes\n"
         "  --flow=TARGET       only this Flow\n"
         "  --thread=TID        only this thread\n"
         "  --from=S, --to=S    only this stretch, in seconds since the recording's start\n");
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        printf("  %-9s %s\n", formats[i].name, formats[i].purpose);
}

static const struct format *find_format(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcmp(name, formats[i].name) == 0)
            return &formats[i];
    return NULL;
}

static bool parse_whole(const char *option, long least, int32_t *number, struct error *error)
{
    char *end = NULL;
    /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): getopt_long gave a value */
    long value = strtol(optarg, &end, 10);
    if (end == optarg || *end != '\0' || value < least || value > INT32_MAX)
        return fail(error, "%s takes a whole number from %ld, not '%s'", option, least, optarg);
    *number = (int32_t)value;
    return true;
}

static bool parse_seconds(const char *option, double *time, struct error *error)
{
    char *end = NULL;
    /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): getopt_long gave a value */
    *time = strtod(optarg, &end);
    return (end != optarg && (*end == '\0' || strcmp(end, "s") == 0) && *time >= 0) ||
           fail(error, "%s takes seconds, from 0, as in %s=1.5; not '%s'", option, option, optarg);
}

static bool parse_filter(int found, struct selection *selection, struct error *error)
{
    switch (found) {
    case 'r':
        selection->by_rank = true;
        return parse_whole("--rank", 0, &selection->rank, error);
    case 't':
        return parse_whole("--thread", 1, (int32_t *)&selection->thread, error);
    case 'p':
        selection->program = optarg;
        return true;
    case 'w':
        selection->flow = optarg;
        return true;
    default:
        selection->by_time = true;
        return found == '<' ? parse_seconds("--from", &selection->from, error)
                            : parse_seconds("--to", &selection->to, error);
    }
}

static bool is_asked_for(const struct request *request, report_writer *writer)
{
    VEC_EACH (job, request->jobs)
        if (job->format && job->format->parts[0] == writer)
            return true;
    return false;
}

/* A format and an output pair up in either order; a second of either starts the next report. */
static int parse_options(int argc, char **argv, struct request *request, struct error *error)
{
    static const struct option options[] = {
        {"format", required_argument, NULL, 'f'},   {"output", required_argument, NULL, 'o'},
        {"rank", required_argument, NULL, 'r'},     {"program", required_argument, NULL, 'p'},
        {"flow", required_argument, NULL, 'w'},     {"thread", required_argument, NULL, 't'},
        {"from", required_argument, NULL, '<'},     {"to", required_argument, NULL, '>'},
        {"folders", required_argument, NULL, 'l'},  {"help", no_argument, NULL, 'h'},
        {"encoding", required_argument, NULL, 'e'}, {0},
    };
    struct job *job = VEC_PUSH(request->jobs);
    for (int found; (found = getopt_long(argc, argv, ":f:o:h", options, NULL)) != -1;) {
        switch (found) {
        case 'f':
            job = job->format ? VEC_PUSH(request->jobs) : job;
            job->format = find_format(optarg);
            if (job->format)
                break;
            error_set(error, "unknown format '%s'; 'sfprof report --help' lists them", optarg);
            return EXIT_USAGE;
        case 'o':
            job = job->path ? VEC_PUSH(request->jobs) : job;
            job->path = optarg;
            break;
        case 'e':
            /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): getopt_long gave a value */
            setenv(ENCODING_VARIABLE, optarg, 1);
            break;
        case 'l':
            request->list = optarg;
            break;
        case 'h':
            request->help = true;
            return EXIT_SUCCESS;
        case '?':
        case ':':
            return refuse_option(found, argv, error);
        default:
            if (!parse_filter(found, &request->selection, error))
                return EXIT_USAGE;
        }
    }
    request->selection.coarse = !is_asked_for(request, report_trace);
    request->selection.with_activities =
        is_asked_for(request, report_trace) || is_asked_for(request, report_html);
    if (request->selection.from < request->selection.to)
        return EXIT_SUCCESS;
    error_set(error, "--from=%g is not before --to=%g", request->selection.from,
              request->selection.to);
    return EXIT_USAGE;
}

static bool write_report(const struct profile *profile, const struct job *job, struct error *error)
{
    const struct format *format = job->format ? job->format : &both;
    if (format->binary && job->path == NULL && isatty(STDOUT_FILENO))
        return fail(error, "the %s format is not text; name a file with -o", format->name);
    struct output output;
    if (!output_open(&output, job->path, error))
        return false;
    bool ok = true;
    for (report_writer *const *part = format->parts; ok && *part; part++)
        ok = (*part)(profile, output.stream, error);
    return output_close(&output, ok, error);
}

/* The summary shows the warnings, and they are not to appear twice on a terminal. */
static bool summary_on_terminal(const struct request *request)
{
    VEC_EACH (job, request->jobs)
        if (job->path == NULL && (!job->format || job->format->parts[0] == report_summary ||
                                  job->format->parts[0] == report_workflow_summary))
            return isatty(STDOUT_FILENO);
    return false;
}

/* Each of its paths ends in a NUL. */
static bool add_listed(struct request *request, struct strings *pool, struct error *error)
{
    struct bytes bytes;
    if (!file_read(request->list, UINT32_MAX, &bytes, error))
        return false;
    for (size_t at = 0; at < bytes.size; at += strlen((char *)bytes.data + at) + 1)
        *VEC_PUSH(request->folders) = intern(pool, (char *)bytes.data + at);
    free(bytes.data);
    return true;
}

static bool run(struct request *request, struct error *error)
{
    struct profile profile = {0};
    bool ok = !request->list || add_listed(request, &profile.strings, error);
    if (request->folders.count == 0)
        *VEC_PUSH(request->folders) = SFP_DEFAULT_FOLDER;
    ok = ok && profile_open(request->folders.items, request->folders.count, &request->selection,
                            &profile, error);
    if (ok && !summary_on_terminal(request))
        print_warnings(&profile);
    if (ok) {
        add_findings(&profile);
        add_best_plan(&profile);
    }
    VEC_EACH (job, request->jobs)
        ok = ok && write_report(&profile, job, error);
    profile_deinit(&profile);
    return ok;
}

int command_report(int argc, char **argv, struct error *error)
{
    struct request request = {.selection.to = INFINITY};
    int status = parse_options(argc, argv, &request, error);
    for (int i = optind; i < argc; i++)
        *VEC_PUSH(request.folders) = argv[i];
    if (request.help)
        print_usage();
    else if (status == EXIT_SUCCESS && !run(&request, error))
        status = EXIT_FAILURE;
    VEC_FREE(request.jobs);
    VEC_FREE(request.folders);
    return status;
}
