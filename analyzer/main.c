/* sfprof: hands the command line to a subcommand, and prints its error. */
#include "base/file.h"
#include "cli/commands.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    command *run;
    const char *purpose;
} commands[] = {
    {"record", command_record, "run a command, and record it and all that it starts"},
    {"report", command_report, "say where the time of a recording went"},
    {"top", command_top, "watch a recording as it grows"},
    {"diff", command_diff, "compare two recordings, by Flow and by function"},
    {"plan", command_plan, "predict a workflow's time for each split of the cores"},
    {"gprof", command_gprof, "read gmon.out files as GNU gprof does"},
    {"flags", command_flags, "print the compiler flags that add call counts"},
    {"setup", command_setup, "teach every scons of this user profile=1 and Profile()"},
    /* For the SCons tool. */
    {"ceilings", command_ceilings, NULL},
    {"samples", command_samples, NULL},
    {"guard", command_guard, NULL},
    {"machine", command_machine, NULL},
    {"progress", command_progress, NULL},
    {"rounds", command_rounds, NULL},
    {"schedule", command_schedule, NULL},
};

static void print_usage(void)
{
    puts("usage: sfprof COMMAND [OPTION]...\n");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (commands[i].purpose)
            printf("  %-8s %s\n", commands[i].name, commands[i].purpose);
    puts("\n'sfprof COMMAND --help' lists the options of each.");
}

static int dispatch(int argc, char **argv, struct error *error)
{
    if (argc < 2) {
        error_set(error, "no command given; 'sfprof --help' lists them");
        return EXIT_USAGE;
    }
    if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
        print_usage();
        return EXIT_SUCCESS;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("sfprof " SFPROF_VERSION);
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(argv[1], commands[i].name) == 0)
            return commands[i].run(argc - 1, argv + 1, error);
    error_set(error, "unknown command '%s'; 'sfprof --help' lists them", argv[1]);
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    hold_closed_streams();
    struct error error = {""};
    int status = dispatch(argc, argv, &error);
    if (status == EXIT_SUCCESS && (fflush(stdout) != 0 || ferror(stdout))) {
        error_set(&error, "cannot write standard output: %s", strerror(errno));
        status = EXIT_FAILURE;
    }
    if (error.message[0])
        fprintf(stderr, "sfprof: %s\n", error.message);
    return status;
}
