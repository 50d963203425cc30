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

void *vec_resize(void *items, uint64_t wanted, uint32_t *capacity, size_t size)
{
    if (wanted == *capacity)
        return items;
    *capacity = (uint32_t)wanted;
    if (wanted == 0) {
        free(items);
        return NULL;
    }
    return allocated(wanted < NONE ? realloc(items, wanted * size) : NULL);
}

void vec_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, size, compare);
}
