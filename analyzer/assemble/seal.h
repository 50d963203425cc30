/* What is done to a folder when a record ends. */
#ifndef SFPROF_ASSEMBLE_SEAL_H
#define SFPROF_ASSEMBLE_SEAL_H

#include "recording/recording.h"

/* The process files that a folder held before a record began. Thousands of shots may share it, so
 * each reads only what is new. */
struct seal {
    const char *folder;
    struct strings pool;
    struct map before;
    bool shared;                /* it holds the processes of other records too */
    struct recording recording; /* the record's own, after seal_gather */
};

void seal_init(struct seal *seal, const char *folder);
void seal_deinit(struct seal *seal);

/* Reads the processes of a record, and of those nested in it. */
void seal_gather(struct seal *seal, const char *id);
/* Stores their names. */
bool seal_names(struct seal *seal, struct error *error);
/* Adds the record and its processes to the folder of the record around it. */
bool seal_share(struct seal *seal, const struct record *record, const char *outer_folder,
                struct error *error);

#endif
