/* Which of the user's lines asked for memory. */
#include "assemble/assembly.h"

#include <string.h>

/* Whether a function only fetches memory for its caller: sf_floatalloc2, Seismic Unix's
 * alloc2float, xmalloc, Numerical Recipes' matrix, or a container of C++. */
static bool is_wrapper_of_malloc(const struct function *function)
{
    static const char *const starts[] = {
        "std::",  "__gnu_cxx::", "Eigen::", "boost::",  "operator new",
        "ealloc", "alloc1",      "alloc2",  "alloc3",   "alloc4",
        "alloc5", "alloc6",      "realloc", "erealloc", NULL};
    static const char *const whole[] = {"vector",  "ivector", "dvector", "matrix",
                                        "imatrix", "dmatrix", "f3tensor"};
    const char *name = function->name;
    if (function->role != ROLE_USER || starts_with_any(name, starts) ||
        (function->file && starts_with(function->file, "/usr/include/")))
        return true;
    /* The name of a template starts with its result. */
    const char *space = memchr(name, ' ', strcspn(name, "<("));
    if (space && starts_with_any(space + 1, starts))
        return true;
    for (size_t i = 0; i < COUNT_OF(whole); i++)
        if (strcmp(name, whole[i]) == 0)
            return true;
    size_t length = strcspn(name, "<(");
    while (length > 0 && strchr("0123456789_dD", name[length - 1]))
        length--;
    return length >= strlen("alloc") && starts_with(name + length - strlen("alloc"), "alloc");
}

/* The innermost frame that is the user's own, or else the innermost. */
static const struct frame *asker(const struct profile *profile, const struct frame *frame)
{
    for (const struct frame *at = frame;; at = &profile->frames.items[at->parent]) {
        if (!is_wrapper_of_malloc(&profile->functions.items[at->function]))
            return at;
        if (at->parent == NONE)
            return frame;
    }
}

void add_allocations(struct profile *profile)
{
    struct map index = {0};
    VEC_EACH (frame, profile->frames) {
        if (frame->self[METRIC_ALLOCATED] == 0 && frame->self[METRIC_HELD] == 0)
            continue;
        const struct frame *own = asker(profile, frame);
        uint32_t *slot = map_slot(&index, own->function, own->line);
        if (*slot == NONE) {
            *slot = profile->allocations.count;
            *VEC_PUSH(profile->allocations) = (struct allocation){own->function, own->line, {0}};
        }
        figures_add(profile->allocations.items[*slot].sum, frame->self);
    }
    map_deinit(&index);
}
