#include "cli/recorder.h"

#include "base/clock.h"
#include "base/shell.h"
#include "cli/commands.h"
#include "cli/prefix.h"
#include "recording/packing.h"

#include <getopt.h>
#include <string.h>
#include <unistd.h>

int record_request_parse(struct record_request *request, int argc, char **argv, struct error *error)
{
    *request = (struct record_request){0};
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"no-waits", no_argument, NULL, 'w'},
        {"no-names", no_argument, NULL, 'n'},
        {"flow", required_argument, NULL, 'f'},
        {"flow-command", required_argument, NULL, 'c'},
        {"skipped", required_argument, NULL, 's'},
        {"pack", no_argument, NULL, 'p'},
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
        case 'p':
            request->pack = true;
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

/* It is built only where CUPTI is. The variable holds one tool, so another's is left alone. */
static void offer_cuda_library(const char *runtime_folder)
{
    AUTO_FREE char *path = format_text("%s/sfprof/libsfprof-cuda.so", runtime_folder);
    if (access(path, R_OK) == 0)
        setenv("CUDA_INJECTION64_PATH", path, 0);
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
    offer_cuda_library(folder);
    return true;
}

static bool is_still_there(const char *folder, const struct record *record, struct error *error)
{
    AUTO_FREE char *path = record_path(folder, record->id);
    return access(path, F_OK) == 0 ||
           fail(error, "%s was removed during the run, with the recording", folder);
}

/* A pack takes the ending with it, but must wait for the sequel, which reads loose files. */
static bool conclude(const struct record_request *request, const struct record *record,
                     const char *folder, const char *outer_folder, record_sequel *sequel,
                     void *context, struct error *error)
{
    if (!is_still_there(folder, record, error) ||
        (!request->pack && !record_write(folder, record, error)))
        return false;
    if (sequel)
        sequel(context, record, folder, outer_folder);
    return !request->pack || pack_record(folder, record) || record_write(folder, record, error);
}

static int run_recorded(const struct record_request *request, struct record *record,
                        const char *folder, record_sequel *sequel, void *context,
                        struct error *error)
{
    const char *outer_folder = record->outer ? getenv(SFP_ENV_FOLDER) : NULL;
    setenv(SFP_ENV_FOLDER, folder, 1);
    setenv(SFP_ENV_RECORD, record->id, 1);
    if (request->no_waits)
        setenv(SFP_ENV_WAITS, "0", 1);
    if (!preload_runtime(error))
        return EXIT_FAILURE;

    struct error cause;
    struct ending ending;
    uint64_t start = clock_ns(CLOCK_MONOTONIC);
    record->start_ns = clock_ns(CLOCK_REALTIME);
    bool started = child_run(request->words, &ending, error);
    record->wall_ns = clock_ns(CLOCK_MONOTONIC) - start;
    record->cpu_ns = ending.cpu_ns;
    record->status = ending_status(&ending);
    if (!started)
        record_remove(folder, record);
    else if (!conclude(request, record, folder, outer_folder, sequel, context, &cause))
        fprintf(stderr, "sfprof: warning: %s\n", cause.message);
    return ending_repeat(&ending);
}

int record_run(const struct record_request *request, record_sequel *sequel, void *context,
               struct error *error)
{
    char id[UNIQUE_SIZE];
    unique_name(id);
    AUTO_FREE char *joined = shell_join((const char *const *)request->words, request->word_count);
    struct record record = {
        .id = id,
        .outer = getenv(SFP_ENV_RECORD),
        .command = request->shown_command ? request->shown_command : joined,
        .flow = request->flow,
        .start_ns = clock_ns(CLOCK_REALTIME),
        .skipped = request->skipped,
        .status = request->skipped ? 0 : -1,
    };
    const char *named = record_request_folder(request);
    if (request->skipped)
        return record_write(named, &record, error) ? EXIT_SUCCESS : EXIT_FAILURE;
    struct error cause;
    if (record_write(named, &record, &cause)) {
        AUTO_FREE char *folder = allocated(realpath(named, NULL));
        return run_recorded(request, &record, folder, sequel, context, error);
    }
    if (request->folder && !request->flow) {
        error_set(error, "%s; name another folder with -o", cause.message);
        return EXIT_FAILURE;
    }
    /* Where no folder was asked for, this is not worth losing a queued job over. And SCons has
     * already removed the targets of a Flow. */
    fprintf(stderr, "sfprof: warning: %s; running %s unrecorded\n", cause.message,
            request->words[0]);
    struct ending ending;
    child_run(request->words, &ending, error);
    return ending_repeat(&ending);
}
