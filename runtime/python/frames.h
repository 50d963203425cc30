/* Puts a thread's Python frames in the places of the interpreter's own. */
#ifndef SFPROF_PYTHON_FRAMES_H
#define SFPROF_PYTHON_FRAMES_H

#include "python/objects.h"
#include "unwind/stack.h"

/* Starts zeroed, and has one user at a time. */
struct python_reader {
    struct objects objects;
    uintptr_t state; /* the PyThreadState that was found last */
    struct {
        uintptr_t code;
        uintptr_t instruction;
        uint64_t address;
    } located[32]; /* in this walk, so that deep recursion is cheap */
    /* Innermost first. A 0 follows those that one call of the evaluator is running. */
    uint64_t frames[2 * MOST_FRAMES];
    size_t count;
    size_t calls;
    struct stack native;
};

/* The frames of `stack` from `first` on are those of the thread whose pthread_t is `thread_id`.
 * They reach its start if `whole`. */
void python_add_frames(struct python_reader *reader, struct stack *stack, size_t first, bool whole,
                       uintptr_t thread_id, struct peeker *peeker);

#endif
