/* libexec/sfprof-record: `sfprof record --no-names`, for the SCons tool. It takes the same options.
 * Loading the analyzer's libraries takes as long as a small Flow, so this program does without
 * them, and passes to `sfprof record` any request that needs them. */
#include "cli/prefix.h"
#include "cli/recorder.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* Returns only if it fails. */
static void pass_to_analyzer(int argc, char **argv, struct error *error)
{
    AUTO_FREE char *prefix = find_prefix(error);
    if (prefix == NULL)
        return;
    AUTO_FREE char *analyzer = format_text("%s/bin/sfprof", prefix);
    AUTO_FREE char **words = allocate((size_t)argc + 2, sizeof *words);
    words[0] = analyzer;
    words[1] = "record";
    for (int i = 1; i < argc; i++)
        words[i + 1] = argv[i];
    execv(analyzer, words);
    error_set(error, "%s: %s; install sfprof again", analyzer, strerror(errno));
}

int main(int argc, char **argv)
{
    hold_closed_streams();
    struct error error = {""};
    struct record_request request;
    int status = EXIT_FAILURE;
    /* A nested record must read its processes, to add them to the outer one. */
    if (record_request_parse(&request, argc, argv, &error) == EXIT_SUCCESS && !request.help &&
        request.no_names && getenv(SFP_ENV_RECORD) == NULL)
        status = record_run(&request, NULL, NULL, &error);
    else
        pass_to_analyzer(argc, argv, &error);
    if (error.message[0])
        fprintf(stderr, "sfprof: %s\n", error.message);
    return status;
}
