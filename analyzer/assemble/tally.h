/* Seconds summed by group and by item, such as by run and by function. It starts zeroed. */
#ifndef SFPROF_ASSEMBLE_TALLY_H
#define SFPROF_ASSEMBLE_TALLY_H

#include "base/map.h"
#include "base/memory.h"

struct sum {
    uint32_t group;
    uint32_t item;
    double seconds;
};

struct tally {
    VEC(struct sum) sums;
    struct map index;
};

static inline void tally_add(struct tally *tally, uint32_t group, uint32_t item, double seconds)
{
    uint32_t *slot = map_slot(&tally->index, group, item);
    if (*slot == NONE) {
        *slot = tally->sums.count;
        *VEC_PUSH(tally->sums) = (struct sum){group, item, 0};
    }
    tally->sums.items[*slot].seconds += seconds;
}

static inline void tally_deinit(struct tally *tally)
{
    VEC_FREE(tally->sums);
    map_deinit(&tally->index);
}

#endif
