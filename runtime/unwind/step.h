/* Unwinds one frame at a time. It takes no lock of the program's, calls no libc
 * and cannot fault. Call with signals blocked. */
#ifndef SFPROF_STEP_H
#define SFPROF_STEP_H

#include "record/modules.h"
#include "unwind/rule.h"

#define CACHED_RULES 512

/* Starts zeroed, and has one user at a time. */
struct unwinder {
    struct peeker peeker;
    struct cached_rule {
        struct span addresses; /* as a node has them, so it is never stale */
        struct rule rule;
    } rules[CACHED_RULES];
};

struct frame {
    struct registers registers;
    bool interrupted; /* its pc is the next instruction's, and no return address */
    /* frame_locate() sets these. */
    struct module *module; /* or NULL */
    uint64_t address;      /* as a node has it */
    struct rule rule;
};

enum step {
    STEP_TAKEN,
    STEP_OUTERMOST,
    STEP_NEEDS_REGISTER, /* the rule is good, but we lack the register that it starts from */
    STEP_LOST,
};

void frame_locate(struct unwinder *unwinder, struct frame *frame);

/* Fills `caller`, if it returns STEP_TAKEN. Its module may be NULL. */
enum step frame_step(struct unwinder *unwinder, const struct frame *frame, struct frame *caller);
/* The same, where the canonical frame address was found some other way. */
enum step frame_step_from(struct unwinder *unwinder, const struct frame *frame, uintptr_t cfa,
                          struct frame *caller);

/* Searches the stack for the return address of a frame that frame_step() gave up
 * on with `failure`. Fills `caller` only if the evidence is good. */
bool frame_recover(struct unwinder *unwinder, const struct frame *frame, enum step failure,
                   struct frame *caller);

/* The start of the function that holds an address, both as a node has them; or 0. */
uint64_t function_around(struct unwinder *unwinder, uint64_t address);

#endif
