/* The programs that recorded processes started, and that left no process file. */
#ifndef SFPROF_ASSEMBLE_ESCAPES_H
#define SFPROF_ASSEMBLE_ESCAPES_H

#include "recording/recording.h"

struct lineage;

/* All runs of one such program under one record. */
struct escape {
    uint32_t record;
    const char *name;
    bool unpreloaded; /* its environment lacked what loads the runtime */
    bool timed;       /* a recorded process waited for it */
    double cpu_seconds;
};

/* Adds them to the lineage, which must still have all of the recording's images. */
void find_escapes(struct lineage *lineage, const struct recording *recording);

#endif
