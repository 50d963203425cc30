/* Linked with the runtime's tree. Records the samples of a month at once, and prints the size of
 * the file after each day. */
#include "cases.h"

#include "record/store.h"
#include "record/tree.h"

enum { STACKS = 200, STEP_SECONDS = 1, DAY_SECONDS = 86400 };

static uint64_t sum, wide;

int main(void)
{
    static struct tree tree;
    CHECK(store_open("sfprof.data", "host"));
    for (int64_t second = 0; second < 30L * DAY_SECONDS; second += STEP_SECONDS) {
        uint64_t address = SFP_ADDRESS(1, second % STACKS);
        tree_add(&tree, tree_node(&tree, &address, 1), SFP_METRIC_FAULTS, 1, 0,
                 (struct period){second * SECOND, second * SECOND});
        if ((second + 1) % DAY_SECONDS == 0)
            printf("%lu\n", store_header->used);
    }
    for (size_t i = 0; i < tree.values.index.size; i++) {
        const struct sfp_value *value = tree.values.index.entries[i].item;
        sum += value ? value->value : 0;
    }
    wide = UINT64_C(1) << (SFP_BIN_BITS + tree.values.level);
    CHECK(sum == 30L * DAY_SECONDS && 100 * wide <= 30L * DAY_SECONDS * SECOND);
    return 0;
}
