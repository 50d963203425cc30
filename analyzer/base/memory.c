#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void *allocated(void *pointer)
{
    if (pointer == NULL) {
        fputs("sfprof: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return pointer;
}

void *allocate(size_t count, size_t size)
{
    return allocated(calloc(count ? count : 1, size));
}

char *format_text(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return allocated(length < 0 ? NULL : text);
}

void *vec_grow(void *items, uint32_t count, uint32_t *capacity, size_t size)
{
    if (count == *capacity) {
        *capacity = count ? 2 * count : 8;
        items = allocated(*capacity > count ? realloc(items, *capacity * size) : NULL);
    }
    memset((char *)items + count * size, 0, size);
    return items;
}

void *vec_trim(void *items, uint32_t count, uint32_t *capacity, size_t size)
{
    if (count == 0)
        return items;
    *capacity = count;
    return allocated(realloc(items, count * size));
}

void vec_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, size, compare);
}
