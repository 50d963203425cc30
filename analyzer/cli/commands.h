/* The subcommands. Each takes its own words, its name first, and gives the exit
 * status. One that fails sets `error` for main to print. */
#ifndef SFPROF_CLI_COMMANDS_H
#define SFPROF_CLI_COMMANDS_H

#include "base/error.h"
#include "model/profile.h"

#define SFPROF_VERSION "0.1.0"

enum { EXIT_USAGE = 2 };

typedef int command(int argc, char **argv, struct error *error);

command command_record;
command command_report;
command command_top;
command command_diff;
command command_plan;
command command_gprof;
command command_flags;
command command_setup;
command command_ceilings;
command command_samples;
command command_guard;
command command_machine;
command command_progress;
command command_rounds;
command command_schedule;

/* Sets the error for what getopt_long gave as '?' or ':', and gives EXIT_USAGE. */
int refuse_option(int found, char **argv, struct error *error);

/* Prints a profile's warnings on standard error. */
void print_warnings(const struct profile *profile);

#endif
