#include "cli/commands.h"

#include <getopt.h>
#include <stdio.h>

int refuse_option(int found, char **argv, struct error *error)
{
    char letter[] = {'-', (char)optopt, '\0'};
    const char *word = starts_with(argv[optind - 1], "--") ? argv[optind - 1] : letter;
    if (found == ':')
        error_set(error, "option '%s' needs a value; see 'sfprof %s --help'", word, argv[0]);
    else
        error_set(error, "unknown option '%s'; see 'sfprof %s --help'", word, argv[0]);
    return EXIT_USAGE;
}

void print_warnings(const struct profile *profile)
{
    VEC_EACH (warning, profile->warnings)
        fprintf(stderr, "sfprof: warning: %s\n", *warning);
}
