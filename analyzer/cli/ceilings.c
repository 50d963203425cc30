/* sfprof ceilings THREADS
 *
 * Measures what so many threads can do on this machine, and prints it as JSON. */
#include "roofline/ceilings.h"
#include "cli/commands.h"

int command_ceilings(int argc, char **argv, struct error *error)
{
    char *end = NULL;
    long threads = argc == 2 ? strtol(argv[1], &end, 10) : 0;
    if (threads < 1 || threads > INT32_MAX || *end != '\0') {
        error_set(error, "ceilings takes a number of threads, from 1; it is for the SCons tool");
        return EXIT_USAGE;
    }
    struct ceilings ceilings;
    if (!ceilings_measure((uint32_t)threads, &ceilings, error))
        return EXIT_FAILURE;
    json_t *document = ceilings_json(&ceilings);
    json_dumpf(document, stdout, 0);
    json_decref(document);
    return EXIT_SUCCESS;
}
