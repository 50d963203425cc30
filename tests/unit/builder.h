/* Builds a recording and its names in memory, so that a test needs no program to run. */
#ifndef SFPROF_TESTS_BUILDER_H
#define SFPROF_TESTS_BUILDER_H

#include "assemble/assemble.h"

/* It points into itself, so it must not be copied. */
struct builder {
    struct profile profile;
    struct recording recording;
    struct store store;
};

/* Times are in seconds. A profile's time axis begins with the earliest start. */
struct process_spec {
    const char *program;
    uint32_t pid;     /* its threads have the ids pid, pid + 1... */
    uint32_t threads; /* besides the main one */
    bool has_rank;
    int32_t rank;
    double start;
    double wall;
    double cpu; /* what the kernel charged; any excess over the samples is <unsampled> */
};

struct sample_spec {
    /* Outermost frame first, as in "main:10 load:20 libc.so.6!read". A frame is a function, after
     * its system library if it is not the program's, and before its line if it has one. */
    const char *stack;
    enum metric metric;
    double value;
    uint32_t thread; /* from 0, the main one */
    double start;    /* in seconds since its process started */
    double end;      /* negative if its time is not known */
    enum wait_kind wait;
};

void builder_init(struct builder *builder);
void builder_deinit(struct builder *builder);

void builder_add_process(struct builder *builder, struct process_spec spec);
/* Adds to the process that was added last. */
void builder_add_sample(struct builder *builder, struct sample_spec spec);
/* Call it once: it drops from the recording what is not selected. The builder owns the result. */
const struct profile *builder_assemble(struct builder *builder, struct selection selection);

/* Gives a function whose figures are all 0 if the profile has no such function. */
const struct function *function_in(const struct profile *profile, const char *module,
                                   const char *name);

#endif
