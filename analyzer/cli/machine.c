/* sfprof machine
 *
 * Prints what this process may use of its host, as JSON. */
#include "recording/machine.h"
#include "cli/commands.h"

int command_machine(int argc, char **argv, struct error *error)
{
    (void)argv;
    if (argc > 1) {
        error_set(error, "machine takes no arguments; it is for the SCons tool");
        return EXIT_USAGE;
    }
    struct machine machine = this_machine();
    json_t *document = machine_json(&machine);
    json_dumpf(document, stdout, 0);
    json_decref(document);
    return EXIT_SUCCESS;
}
