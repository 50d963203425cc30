#include "report/order.h"

#include "base/memory.h"

struct ordering {
    index_order *compare;
    const void *context;
};

static int compare_indices(const void *a, const void *b, void *data)
{
    const struct ordering *ordering = data;
    uint32_t left = *(const uint32_t *)a;
    uint32_t right = *(const uint32_t *)b;
    int order = ordering->compare(left, right, ordering->context);
    return order ? order : COMPARE(left, right);
}

void sort_indices(uint32_t *indices, uint32_t count, index_order *compare, const void *context)
{
    qsort_r(indices, count, sizeof *indices, compare_indices, &(struct ordering){compare, context});
}

uint32_t *sorted_indices(uint32_t count, index_order *compare, const void *context)
{
    uint32_t *indices = allocate(count, sizeof *indices);
    for (uint32_t i = 0; i < count; i++)
        indices[i] = i;
    sort_indices(indices, count, compare, context);
    return indices;
}
