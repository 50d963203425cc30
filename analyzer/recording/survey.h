/* What a growing recording holds, and which of its processes are running. A survey only reads, and
 * an update reads only what may have changed since the last. It starts zeroed but for `since_ns`.
 */
#ifndef SFPROF_RECORDING_SURVEY_H
#define SFPROF_RECORDING_SURVEY_H

#include "recording/recording.h"

/* A process file, by its header alone. */
struct surveyed_process {
    const char *folder; /* or pack */
    const char *name;
    uint32_t update; /* the last that met it */
    uint32_t pid;
    uint64_t birth_ticks;
    uint64_t start_ns; /* 0 until the header has been read */
    uint64_t wall_ns;
    uint64_t cpu_ns;
    bool ended;              /* for certain, so its file is not read again */
    bool running;            /* on another host: its file was written lately */
    double cores;            /* that it kept busy between the last two updates; or negative */
    uint64_t resident_bytes; /* 0 on another host */
};

struct surveyed_record {
    const char *folder;
    const char *flow; /* or NULL */
    int status;
};

struct surveyed_folder {
    uint64_t modified_ns;
    bool settled; /* `list` was made well after that date, so any change will give another */
    entries list;
};

struct survey {
    uint64_t since_ns; /* folders that were last changed before this are left out */

    /* As of the last update. */
    VEC(struct surveyed_process *) newest; /* those that run, and then the latest to start */
    uint32_t running;
    uint32_t flows_ended;
    uint32_t flows_failed;

    uint32_t updates;
    struct strings pool;
    VEC(struct surveyed_process) processes;
    VEC(struct surveyed_record) records;
    VEC(struct surveyed_folder) folders;
    struct map index; /* of those three, by name and kind */
};

bool survey_update(struct survey *survey, const char *folder, struct error *error);
/* Adds the first `most` of the newest processes to a recording, with their records. */
void survey_read(struct survey *survey, uint32_t most, struct recording *recording);
/* For an image that survey_read() added. */
const struct surveyed_process *survey_find(struct survey *survey, const struct image *image);
void survey_deinit(struct survey *survey);

#endif
