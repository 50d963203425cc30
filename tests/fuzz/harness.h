/* What the fuzzers share. They run in a folder that test_fuzz.py has filled. */
#ifndef SFPROF_FUZZ_HARNESS_H
#define SFPROF_FUZZ_HARNESS_H

#include "cli/commands.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

void write_file(const char *path, const uint8_t *data, size_t size);

/* Runs a subcommand on words that spaces separate, and gives whether it succeeded.
 * Aborts if it fails with no message. */
bool run_command(command *run, const char *line);

#endif
