/* What is done to a folder when a record ends. */
#ifndef SFPROF_ASSEMBLE_FINALIZE_H
#define SFPROF_ASSEMBLE_FINALIZE_H

#include "recording/recording.h"

/* The process files that a folder held before a record began. Thousands of shots may share it, so
 * each reads only what is new. */
struct finalizer {
    const char *folder; /* its absolute path, after finalizer_gather */
    struct strings pool;
    struct map before;
    bool shared;                /* it holds the processes of other records too */
    struct recording recording; /* the record's own, after finalizer_gather */
};

/* Before the record begins. The folder need not exist yet. */
void finalizer_init(struct finalizer *finalizer, const char *folder);
void finalizer_deinit(struct finalizer *finalizer);

/* Reads the processes of a record, and of those nested in it. */
void finalizer_gather(struct finalizer *finalizer, const char *folder, const char *id);
/* Stores their names. */
bool finalizer_names(struct finalizer *finalizer, struct error *error);
/* Adds the record and its processes to the folder of the record around it. */
bool finalizer_share(struct finalizer *finalizer, const struct record *record,
                     const char *outer_folder, struct error *error);

#endif
