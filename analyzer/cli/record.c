/* sfprof record: runs a command with the runtime preloaded, and then stores its names. */
#include "assemble/finalize.h"
#include "cli/commands.h"
#include "cli/recorder.h"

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

struct finishing {
    const struct record_request *request;
    struct finalizer finalizer;
};

static void warn(const char *message)
{
    fprintf(stderr, "sfprof: warning: %s\n", message);
}

static void explain_empty(const struct record_request *request, const struct recording *recording)
{
    if (recording->damaged.count > 0)
        warn(recording->damaged.items[0]);
    else
        fprintf(stderr,
                "sfprof: warning: %s was not recorded: a static, set-user-ID, 32-bit or musl "
                "program cannot be\n",
                request->words[0]);
}

static void finish(struct finishing *finishing, const struct record *record, const char *folder,
                   const char *shared_with)
{
    struct finalizer *finalizer = &finishing->finalizer;
    finalizer_gather(finalizer, folder, record->id);
    if (finalizer->recording.images.count == 0)
        explain_empty(finishing->request, &finalizer->recording);
    struct error error;
    if (!finishing->request->no_names && !finalizer_names(finalizer, &error))
        warn(error.message);
    if (shared_with && !finalizer_share(finalizer, record, shared_with, &error))
        warn(error.message);
}

/* In a process of its own, so that nothing which fails there changes how the command ended: it may
 * run out of memory, lack a library, or crash on a damaged binary. */
static void finish_apart(void *context, const struct record *record, const char *folder,
                         const char *outer_folder)
{
    struct finishing *finishing = context;
    const char *shared_with =
        outer_folder && strcmp(outer_folder, folder) != 0 ? outer_folder : NULL;
    if (finishing->request->no_names && shared_with == NULL)
        return;
    pid_t child = fork();
    if (child == 0) {
        finish(finishing, record, folder, shared_with);
        _exit(EXIT_SUCCESS);
    }
    int status = -1;
    if (child < 0 || waitpid(child, &status, 0) != child || status != 0)
        warn("names were not stored; the first 'sfprof report' will store them");
}

int command_record(int argc, char **argv, struct error *error)
{
    struct record_request request;
    int status = record_request_parse(&request, argc, argv, error);
    if (request.help)
        fputs(usage, stdout);
    if (status != EXIT_SUCCESS || request.help)
        return status;
    struct finishing finishing = {.request = &request};
    finalizer_init(&finishing.finalizer, record_request_folder(&request));
    status = record_run(&request, finish_apart, &finishing, error);
    finalizer_deinit(&finishing.finalizer);
    return status;
}
