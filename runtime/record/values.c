#include "record/values.h"

/* With more, bins merge early: a thread of very many stacks gets a coarser time axis. */
#define MOST_VALUES (1 << 18)

static uint64_t key_of(uint32_t node, unsigned metric, unsigned bin)
{
    return (uint64_t)node << 32 | metric << 16 | bin;
}

static int64_t bin_of(const struct values *values, int64_t ns)
{
    return ns >> (SFP_BIN_BITS + values->level);
}

static void merge_in_pairs(struct values *values)
{
    struct index old = values->index;
    values->index = (struct index){0};
    values->level++;
    for (size_t i = 0; i < old.size; i++) {
        struct sfp_value *slot = old.entries[i].item;
        if (!slot)
            continue;
        struct sfp_value wider = {slot->node, slot->metric, values->level, slot->bin / 2, 0};
        uint64_t key = key_of(wider.node, wider.metric, wider.bin);
        struct sfp_value *other = index_find(&values->index, key);
        if (other) {
            STORE(slot->node, 0);
            other->value += slot->value;
            slot->value = (uintptr_t)values->unused;
            values->unused = slot;
        } else if (index_make_room(&values->index)) {
            STORE(*(uint64_t *)slot, *(uint64_t *)&wider); /* level and bin together */
            index_add(&values->index, key, slot);
        }
    }
    index_free(&old);
}

static struct sfp_value *take_slot(struct values *values)
{
    struct sfp_value *slot = values->unused;
    if (!slot)
        return slots_take(&values->slots, SFP_CHUNK_VALUES, 0, sizeof *slot);
    values->unused = (struct sfp_value *)slot->value;
    return slot;
}

static void add_to_bin(struct values *values, uint32_t node, enum sfp_metric metric, int64_t bin,
                       uint64_t value)
{
    uint64_t key = key_of(node, metric, bin);
    struct sfp_value *slot = index_find(&values->index, key);
    if (slot) {
        slot->value += value;
    } else if (index_make_room(&values->index) && (slot = take_slot(values))) {
        *slot = (struct sfp_value){0, metric, values->level, bin, value};
        STORE(slot->node, node);
        index_add(&values->index, key, slot);
    }
}

static void reach(struct values *values, int64_t ns)
{
    while (bin_of(values, ns) >= SFP_BINS ||
           (values->index.count > MOST_VALUES && bin_of(values, ns) > 0))
        merge_in_pairs(values);
}

void values_add(struct values *values, uint32_t node, enum sfp_metric metric, uint64_t value,
                int64_t start_ns, int64_t end_ns)
{
    reach(values, end_ns);
    start_ns = larger(start_ns, 0);
    int64_t first = bin_of(values, start_ns), last = bin_of(values, end_ns);
    /* A sample of about a bin's length is not worth splitting. */
    if (last - first < 3)
        first = last = bin_of(values, (start_ns + end_ns) / 2);
    for (int64_t bin = first; bin <= last; bin++) {
        uint64_t share = value / (last - bin + 1);
        add_to_bin(values, node, metric, bin, share);
        value -= share;
    }
}

static void place_tally(struct values *values, struct sfp_value *tally, uint32_t node,
                        enum sfp_metric metric, int64_t now_ns)
{
    reach(values, now_ns);
    struct sfp_value placed = {node, metric, values->level, bin_of(values, now_ns), 0};
    tally->value = 0;
    STORE(*(uint64_t *)tally, *(uint64_t *)&placed);
}

struct sfp_value *values_take_tally(struct values *values, uint32_t node, enum sfp_metric metric,
                                    int64_t now_ns)
{
    struct sfp_value *tally = take_slot(values);
    if (tally)
        place_tally(values, tally, node, metric, now_ns);
    return tally;
}

void values_settle(struct values *values, struct sfp_value *tally, int64_t start_ns, int64_t end_ns)
{
    uint64_t value = tally->value;
    place_tally(values, tally, tally->node, tally->metric, end_ns);
    if (value)
        values_add(values, tally->node, tally->metric, value, start_ns, end_ns);
}
