/* Reads the program's memory at addresses that may be wrong, or be unmapped by
 * another thread at any moment. The kernel does the copying, so nothing faults. */
#ifndef SFPROF_PEEK_H
#define SFPROF_PEEK_H

#include "base/machine.h"

#define PEEKER_PAGES 6

struct span {
    uintptr_t start;
    uintptr_t end;
};

static inline bool span_holds(struct span span, uintptr_t address)
{
    return address >= span.start && address < span.end;
}

/* Copies of the pages last read. Starts zeroed, and has one user at a time. */
struct peeker {
    /* These are sure to stay mapped, and so are read in place. */
    struct span stack;
    struct span tables;
    uintptr_t addresses[PEEKER_PAGES];
    unsigned next;
    unsigned loads; /* since peeker_forget() */
    _Alignas(64) uint8_t pages[PEEKER_PAGES][PAGE_BYTES];
};

/* Drops the copies, once memory may have changed. */
void peeker_forget(struct peeker *peeker);

bool peek(struct peeker *peeker, uintptr_t address, void *out, size_t size);
bool peek_word(struct peeker *peeker, uintptr_t address, uintptr_t *word);
bool peek_text(struct peeker *peeker, uintptr_t address, char *text, size_t size);

/* Whether the word at `address`, and so its page, could be read just now. */
bool peek_probe(uintptr_t address);
/* Whether that tells the truth here. An emulator of the kernel may not. */
bool peek_can_probe(void);

#endif
