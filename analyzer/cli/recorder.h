/* Running one command under a record. `sfprof record` and libexec/sfprof-record share this, so it
 * may not use the readers of binaries, whose libraries are slow to load. */
#ifndef SFPROF_CLI_RECORDER_H
#define SFPROF_CLI_RECORDER_H

#include "cli/child.h"
#include "recording/recording.h"

struct record_request {
    const char *folder; /* NULL for the default */
    const char *flow;
    const char *shown_command;
    const char *skipped; /* for the SCons tool: note this reason, and run nothing */
    bool pack;           /* for the SCons tool, whose records have a folder to themselves */
    bool no_waits;
    bool no_names;
    bool help;
    char **words;
    size_t word_count;
};

/* Gives EXIT_SUCCESS or EXIT_USAGE. */
int record_request_parse(struct record_request *request, int argc, char **argv,
                         struct error *error);

/* What `sfprof record` does with the processes of a command that has ended. `folder` is absolute.
 * `outer_folder` is that of the record that this one runs under, or NULL. */
typedef void record_sequel(void *context, const struct record *record, const char *folder,
                           const char *outer_folder);

/* Runs the command, and writes the record's file. Calls `sequel`, unless that is NULL or the
 * file could not be written. Gives the command's exit status, or dies of the signal that killed it.
 */
int record_run(const struct record_request *request, record_sequel *sequel, void *context,
               struct error *error);

/* The folder as it was asked for. */
static inline const char *record_request_folder(const struct record_request *request)
{
    return request->folder ? request->folder : SFP_DEFAULT_FOLDER;
}

#endif
