/* What malloc's stand-ins share with those of C++. */
#ifndef SFPROF_MALLOC_H
#define SFPROF_MALLOC_H

#include "memory/heap.h"
#include "process.h"
#include "sample/allocations.h"

void *malloc(size_t size);
void *memalign(size_t alignment, size_t size);
void free(void *block);

static inline void *recorded(void *block, size_t size)
{
    allocation_record(process_is_started() ? block : NULL, size);
    return block;
}

/* Stops following a block, before another thread can be given its address. Returns its bytes. */
uint64_t forget(void *block);

#endif
