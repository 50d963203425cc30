/* Allocation that cannot fail, and growable arrays. Running out of memory ends
 * the analyzer, so readers check a count against their input before using it. */
#ifndef SFPROF_BASE_MEMORY_H
#define SFPROF_BASE_MEMORY_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* The index of nothing. */
#define NONE UINT32_MAX

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Frees a local pointer when it leaves scope. */
#define AUTO_FREE __attribute__((cleanup(free_indirect)))
static inline void free_indirect(void *pointer)
{
    free(*(void **)pointer);
}

/* Gives `pointer`, or ends the program if it is NULL. */
void *allocated(void *pointer) __attribute__((returns_nonnull));
/* Zeroed. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
/* The caller frees the result. */
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* An array that starts zeroed. Growing it moves its items. */
#define VEC(type)                                                                                  \
    struct {                                                                                       \
        type *items;                                                                               \
        uint32_t count;                                                                            \
        uint32_t capacity;                                                                         \
    }

/* Appends a zeroed item and gives its address. */
#define VEC_PUSH(vec)                                                                              \
    ((vec).items = vec_extend((vec).items, (vec).count, &(vec).capacity, sizeof(vec).items[0]),    \
     &(vec).items[(vec).count++])
#define VEC_EACH(item, vec)                                                                        \
    for (__typeof__(*(vec).items) *item = (vec).items;                                             \
         (item) != NULL && (item) < (vec).items + (vec).count; (item)++)
#define VEC_INDEX(vec, item) ((uint32_t)((item) - (vec).items))
#define VEC_SORT(vec, compare) vec_sort((vec).items, (vec).count, sizeof(vec).items[0], compare)
/* Leaves room for exactly `spare` more items. */
#define VEC_FIT(vec, spare)                                                                        \
    ((vec).items =                                                                                 \
         vec_resize((vec).items, (vec).count + (spare), &(vec).capacity, sizeof(vec).items[0]))
#define VEC_FREE(vec) (free((vec).items), (vec).items = NULL, (vec).count = (vec).capacity = 0)

/* -1, 0 or 1, for comparison functions. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

void *vec_resize(void *items, uint64_t wanted, uint32_t *capacity, size_t size);

__attribute__((returns_nonnull)) static inline void *vec_extend(void *items, uint32_t count,
                                                                uint32_t *capacity, size_t size)
{
    enum { FIRST_BYTES = 128 };
    if (count == *capacity || items == NULL)
        items = allocated(vec_resize(
            items, count ? 2 * (uint64_t)count : (FIRST_BYTES + size - 1) / size, capacity, size));
    memset((char *)items + count * size, 0, size);
    return items;
}

void vec_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

#endif
