/* The process file of format.h, as memory that never moves.
 *
 * On a local disk that memory is the file itself, and outlives a kill. Elsewhere
 * a page fault could stall or bring SIGBUS, so it is private and store_copy()
 * writes it out; so too once the disk has been full. No descriptor stays open. Call with signals
 * blocked. */
#ifndef SFPROF_STORE_H
#define SFPROF_STORE_H

#include "base/sys.h"
#include "format.h"

extern struct sfp_header *store_header;

/* Starts a new file in `folder`, which must last, and leaves any inherited one
 * alone. Warns if it fails. */
bool store_open(const char *folder, const char *host);
/* Makes the file readable, once its header and first chunks are filled. */
void store_publish_header(void);

/* Zeroed room for the contents of a chunk, or NULL if there is no memory. */
void *store_reserve(uint32_t owner, size_t size);
/* Shows the chunk to readers, and returns the offset of its contents in the file. */
uint64_t store_publish(void *contents, enum sfp_chunk_kind kind);

/* What lies at an offset of the file. */
void *store_at(uint64_t offset);

/* Calls `visit` on each filled slot of all ARCS or all NODES chunks. */
void store_each_arc(void (*visit)(struct sfp_arc *, void *), void *context);
void store_each_node(void (*visit)(struct sfp_node *, void *), void *context);

void store_note_gap(enum sfp_gap gap);

bool store_needs_copies(void);
/* Brings the file up to date, if it needs that. Unless the copy is the `last`, it is marked as
 * stale. One caller at a time. */
void store_copy(bool last);

#endif
