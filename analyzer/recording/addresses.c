/* The stacks and calls that a recording's processes have in common. */
#include "recording/recording.h"

static uint32_t find_branch(struct recording *recording, struct branch branch, uint64_t key)
{
    uint32_t *slot =
        map_slot(&recording->branch_index, pair(branch.parent, branch.address.module), key);
    if (*slot == NONE) {
        *slot = recording->branches.count;
        *VEC_PUSH(recording->branches) = branch;
    }
    return *slot;
}

uint32_t image_add_node(struct recording *recording, const struct image *image, uint32_t parent,
                        struct address address, uint32_t thread)
{
    uint32_t above = parent == NONE ? find_branch(recording, (struct branch){{NONE, 0}, NONE},
                                                  (uintptr_t)image->program)
                                    : recording->tables.nodes.items[parent].branch;
    uint32_t branch = find_branch(recording, (struct branch){address, above}, address.offset);
    *VEC_PUSH(recording->tables.nodes) = (struct node){branch, parent, thread};
    return recording->tables.nodes.count - 1;
}

void image_add_count(struct recording *recording, struct call_pair addresses, uint64_t calls)
{
    uint32_t *slot = map_slot(&recording->call_pair_index, packed_address(addresses.from),
                              packed_address(addresses.to));
    if (*slot == NONE) {
        *slot = recording->call_pairs.count;
        *VEC_PUSH(recording->call_pairs) = addresses;
    }
    *VEC_PUSH(recording->tables.counts) = (struct count){*slot, calls};
}

void image_set_tables(const struct recording *recording, struct image *image)
{
    free(image->tables);
    image->tables = tables_fold(&recording->tables);
    image->sampled_seconds = 0;
    VEC_EACH (sample, recording->tables.samples)
        image->sampled_seconds += sample->metric == METRIC_CPU ? sample->value : 0;
}
