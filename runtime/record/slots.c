#include "record/slots.h"

#include "record/store.h"

void *slots_take(struct slots *slots, enum sfp_chunk_kind kind, uint32_t owner, size_t size)
{
    if (!slots->left) {
        size_t count = smaller(larger((int64_t)slots->taken / 2, 384 / (int64_t)size), 4096);
        slots->next = store_reserve(owner, count * size);
        if (!slots->next)
            return NULL;
        slots->offset = store_publish(slots->next, kind);
        slots->left = count;
    }
    slots->next += size;
    slots->offset += size;
    slots->left--;
    slots->taken++;
    return slots->next - size;
}
