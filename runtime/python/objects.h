/* Reads the interpreter's objects, at addresses that may be wrong. */
#ifndef SFPROF_PYTHON_OBJECTS_H
#define SFPROF_PYTHON_OBJECTS_H

#include "base/peek.h"

/* A thread's frames keep their objects alive, so a thread that is reading its own needs only to
 * know that each page is there. That is ten times cheaper than having the kernel copy it. */
struct objects {
    struct peeker *peeker; /* for another thread's; otherwise NULL */
    uintptr_t pages[64];   /* that are known to be there */
    char name[256];
    char file[1024];
};

void objects_begin(struct objects *objects, struct peeker *peeker);

bool objects_read(struct objects *objects, uintptr_t address, void *out, size_t size);
/* 0 if it cannot be read. */
uintptr_t objects_word(struct objects *objects, uintptr_t address);

/* A frame's location, as a node has it. `instruction` is the frame's own field. Gives 0 if that is
 * no code object, and SFP_MARK_PYTHON for code that is the interpreter's own. */
uint64_t objects_locate(struct objects *objects, uintptr_t code, uintptr_t instruction);

#endif
