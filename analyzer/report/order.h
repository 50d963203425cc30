/* Sorting the indices of a list, which itself stays as it is. */
#ifndef SFPROF_REPORT_ORDER_H
#define SFPROF_REPORT_ORDER_H

#include <stdint.h>

/* Sorts indices by `compare`, and its ties by index. */
typedef int index_order(uint32_t left, uint32_t right, const void *context);
void sort_indices(uint32_t *indices, uint32_t count, index_order *compare, const void *context);
/* All the indices below `count`, so sorted. The caller frees the result. */
uint32_t *sorted_indices(uint32_t count, index_order *compare, const void *context);

#endif
