/* sfprof record: runs a command with the runtime preloaded. */
#include "assemble/finalize.h"
#include "base/clock.h"
#include "base/shell.h"
#include "cli/child.h"
#include "cli/commands.h"
#include "cli/prefix.h"

#include <getopt.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char usage[] =
    "usage: sfprof record [OPTION]... -- COMMAND...\n"
    "Runs COMMAND, and adds it and all that it starts to a recording.\n"
    "\n"
    "  -o, --output=DIR      the recording (default: " SFP_DEFAULT_FOLDER ")\n"
    "  --no-waits            do not sample time spent blocked\n"
    "  --no-names            leave the storing of names to the first report\n"
    "  --flow=TARGET         record it as the Flow that makes TARGET\n"
    "  --flow-command=TEXT   the command to show for it\n";

struct request {
    const char *folder; /* NULL for the default */
    const char *flow;
    const char *shown_command;
    const char *skipped; /* for the SCons tool: note this reason, and run nothing */
    bool no_waits;
    bool no_names;
    bool help;
    char **words;
    size_t word_count;
};

static int parse_options(int argc, char **argv, struct request *request, struct error *error)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"no-waits", no_argument, NULL, 'w'},
        {"no-names", no_argument, NULL, 'n'},
        {"flow", required_argument, NULL, 'f'},
        {"flow-command", required_argument, NULL, 'c'},
        {"skipped", required_argument, NULL, 's'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    for (int found; (found = getopt_long(argc, argv, "+:o:h", options, NULL)) != -1;) {
        switch (found) {
        case 'o':
            request->folder = optarg;
            break;
        case 'w':
            request->no_waits = true;
            break;
        case 'n':
            request->no_names = true;
            break;
        case 'f':
            request->flow = optarg;
            break;
        case 'c':
            request->shown_command = optarg;
            break;
        case 's':
            request->skipped = optarg;
            break;
        case 'h':
            request->help = true;
            return EXIT_SUCCESS;
        default:
            return refuse_option(found, argv, error);
        }
    }
    request->words = argv + optind;
    request->word_count = (size_t)(argc - optind);
    if (request->word_count == 0)
        error_set(error, "no command to record; write 'sfprof record -- COMMAND'");
    else if (request->folder && *request->folder == '\0')
        error_set(error, "-o is empty; name a folder");
    return error->message[0] ? EXIT_USAGE : EXIT_SUCCESS;
}

static void add_to_list(const char *variable, const char *item, bool first)
{
    const char *list = getenv(variable);
    size_t length = strlen(item);
    for (const char *at = list; at && (at = strstr(at, item)); at += length)
        if ((at == list || at[-1] == ':') && (at[length] == ':' || at[length] == '\0'))
            return;
    AUTO_FREE char *longer =
        list && *list ? format_text("%s:%s", first ? item : list, first ? list : item) : NULL;
    setenv(variable, longer ? longer : item, 1);
}

/* The runtime goes before another allocator, so as to see its calls; but after a sanitizer, which
 * insists on being first. */
static bool preload_runtime(struct error *error)
{
    AUTO_FREE char *folder = find_runtime_folder(error);
    if (folder == NULL)
        return false;
    if (strpbrk(folder, ":;"))
        return fail(error, "%s: the loader cannot take a path with ':' or ';'; install elsewhere",
                    folder);
    /* LD_PRELOAD is split at spaces, and LD_LIBRARY_PATH is not. */
    bool spaced = strchr(folder, ' ') != NULL;
    if (spaced)
        add_to_list("LD_LIBRARY_PATH", folder, false);
    AUTO_FREE char *path = format_text("%s/" RUNTIME_NAME, folder);
    const char *others = getenv("LD_PRELOAD");
    add_to_list("LD_PRELOAD", spaced ? RUNTIME_NAME : path, !(others && strstr(others, "san.so")));
    return true;
}

static void warn(const struct error *cause)
{
    fprintf(stderr, "sfprof: warning: %s\n", cause->message);
}

static void explain_empty(const struct request *request, const struct finalizer *finalizer)
{
    if (finalizer->recording.damaged.count > 0)
        fprintf(stderr, "sfprof: warning: %s\n", finalizer->recording.damaged.items[0]);
    else
        fprintf(stderr,
                "sfprof: warning: %s was not recorded: a static, set-user-ID, 32-bit or musl "
                "program cannot be\n",
                request->words[0]);
}

static void finish(const struct request *request, struct finalizer *finalizer,
                   const struct record *record, const char *outer_folder)
{
    AUTO_FREE char *path = record_path(finalizer->folder, record->id);
    if (access(path, F_OK) != 0) {
        fprintf(stderr, "sfprof: warning: %s was removed during the run, with the recording\n",
                finalizer->folder);
        return;
    }
    struct error error;
    if (!record_write(finalizer->folder, record, &error)) {
        warn(&error);
        return;
    }
    bool shares = record->outer && outer_folder && strcmp(outer_folder, finalizer->folder) != 0;
    if (request->no_names && !shares)
        return;
    finalizer_gather(finalizer, record->id);
    if (finalizer->recording.images.count == 0)
        explain_empty(request, finalizer);
    if (!request->no_names && !finalizer_names(finalizer, &error))
        warn(&error);
    if (shares && !finalizer_share(finalizer, record, outer_folder, &error))
        warn(&error);
}

/* In a process of its own, so that nothing which fails there changes how the command ended: it may
 * run out of memory, lack a library, or crash on a damaged binary. */
static void finish_apart(const struct request *request, struct finalizer *finalizer,
                         const struct record *record, const char *outer_folder)
{
    if (request->no_names && !record->outer) {
        finish(request, finalizer, record, outer_folder); /* which then writes one small file */
        return;
    }
    pid_t child = fork();
    if (child == 0) {
        finish(request, finalizer, record, outer_folder);
        _exit(EXIT_SUCCESS);
    }
    int status = -1;
    struct error error;
    if (child < 0 && !record_write(finalizer->folder, record, &error))
        warn(&error);
    if (child < 0 || waitpid(child, &status, 0) != child || status != 0)
        fputs("sfprof: warning: names were not stored; the first 'sfprof report' will store them\n",
              stderr);
}

static int run_recorded(const struct request *request, struct record *record, const char *folder,
                        struct error *error)
{
    const char *outer_folder = getenv(SFP_ENV_FOLDER);
    setenv(SFP_ENV_FOLDER, folder, 1);
    setenv(SFP_ENV_RECORD, record->id, 1);
    if (request->no_waits)
        setenv(SFP_ENV_WAITS, "0", 1);
    if (!preload_runtime(error))
        return EXIT_FAILURE;

    struct finalizer finalizer;
    finalizer_init(&finalizer, folder);
    struct ending ending;
    uint64_t start = clock_ns(CLOCK_MONOTONIC);
    record->start_ns = clock_ns(CLOCK_REALTIME);
    bool started = child_run(request->words, &ending, error);
    record->wall_ns = clock_ns(CLOCK_MONOTONIC) - start;
    record->cpu_ns = ending.cpu_ns;
    record->status = ending_status(&ending);
    if (started)
        finish_apart(request, &finalizer, record, outer_folder);
    else
        record_remove(folder, record);
    finalizer_deinit(&finalizer);
    return ending_repeat(&ending);
}

int command_record(int argc, char **argv, struct error *error)
{
    struct request request = {0};
    int status = parse_options(argc, argv, &request, error);
    if (request.help)
        fputs(usage, stdout);
    if (status != EXIT_SUCCESS || request.words == NULL)
        return status;

    char id[UNIQUE_SIZE];
    unique_name(id);
    AUTO_FREE char *joined = shell_join((const char *const *)request.words, request.word_count);
    struct record record = {
        .id = id,
        .outer = getenv(SFP_ENV_RECORD),
        .command = request.shown_command ? request.shown_command : joined,
        .flow = request.flow,
        .start_ns = clock_ns(CLOCK_REALTIME),
        .skipped = request.skipped,
        .status = request.skipped ? 0 : -1,
    };
    const char *named = request.folder ? request.folder : SFP_DEFAULT_FOLDER;
    if (request.skipped)
        return record_write(named, &record, error) ? EXIT_SUCCESS : EXIT_FAILURE;
    struct error cause;
    if (record_write(named, &record, &cause)) {
        AUTO_FREE char *folder = allocated(realpath(named, NULL));
        return run_recorded(&request, &record, folder, error);
    }
    if (request.folder && !request.flow) {
        error_set(error, "%s; name another folder with -o", cause.message);
        return EXIT_FAILURE;
    }
    /* Where no folder was asked for, this is not worth losing a queued job over. And SCons has
     * already removed the targets of a Flow. */
    fprintf(stderr, "sfprof: warning: %s; running %s unrecorded\n", cause.message,
            request.words[0]);
    struct ending ending;
    child_run(request.words, &ending, error);
    return ending_repeat(&ending);
}
