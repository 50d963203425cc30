/* Seconds summed by group and by item, such as by run and by function. It starts zeroed. */
#ifndef SFPROF_BASE_TALLY_H
#define SFPROF_BASE_TALLY_H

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

static inline double tally_get(const struct tally *tally, uint32_t group, uint32_t item)
{
    uint32_t index = map_get(&tally->index, group, item);
    return index < tally->sums.count ? tally->sums.items[index].seconds : 0;
}

static inline double tally_total(const struct tally *tally)
{
    double total = 0;
    VEC_EACH (sum, tally->sums)
        total += sum->seconds;
    return total;
}

/* The greatest sum of a group, or of all if that is NONE. It has 0 seconds if there is none. */
static inline struct sum tally_greatest(const struct tally *tally, uint32_t group)
{
    struct sum greatest = {group, NONE, 0};
    VEC_EACH (sum, tally->sums)
        if ((group == NONE || sum->group == group) && sum->seconds > greatest.seconds)
            greatest = *sum;
    return greatest;
}

static inline void tally_deinit(struct tally *tally)
{
    VEC_FREE(tally->sums);
    map_deinit(&tally->index);
}

#endif
