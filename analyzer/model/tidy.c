/* Putting a profile's parts in order. */
#include "model/profile.h"

#include "base/clock.h"

#include <string.h>

typedef int comparison(const void *left, const void *right);

static int by_heat(const void *left, const void *right)
{
    const struct function *one = left;
    const struct function *other = right;
    int order = compare_seconds(other->self[METRIC_CPU], one->self[METRIC_CPU]);
    order = order ? order : compare_seconds(other->total[METRIC_CPU], one->total[METRIC_CPU]);
    order = order ? order : compare_seconds(other->total[METRIC_WAIT], one->total[METRIC_WAIT]);
    order = order ? order : COMPARE(other->calls, one->calls);
    order = order ? order : strcmp(one->name, other->name);
    return order ? order : strcmp(one->module, other->module);
}

static int by_line_heat(const void *left, const void *right)
{
    const struct line *one = left;
    const struct line *other = right;
    int order = compare_seconds(line_seconds(other), line_seconds(one));
    order = order ? order : compare_seconds(other->total[METRIC_CPU], one->total[METRIC_CPU]);
    order = order ? order : strcmp(one->file, other->file);
    return order ? order : COMPARE(one->line, other->line);
}

static int by_ends(const void *left, const void *right)
{
    const struct arc *one = left;
    const struct arc *other = right;
    return COMPARE(pair(one->caller, one->callee), pair(other->caller, other->callee));
}

static int by_wait(const void *left, const void *right)
{
    return compare_seconds(((const struct wait_site *)right)->seconds,
                           ((const struct wait_site *)left)->seconds);
}

static int by_number(const void *left, const void *right)
{
    return COMPARE(((const struct rank *)left)->rank, ((const struct rank *)right)->rank);
}

static int by_work(const void *left, const void *right)
{
    return compare_seconds(((const struct region *)right)->seconds,
                           ((const struct region *)left)->seconds);
}

static int by_peak(const void *left, const void *right)
{
    const struct allocation *one = left;
    const struct allocation *other = right;
    int order = COMPARE(other->sum[METRIC_HELD], one->sum[METRIC_HELD]);
    order = order ? order : COMPARE(other->sum[METRIC_ALLOCATED], one->sum[METRIC_ALLOCATED]);
    return order ? order
                 : COMPARE(pair(one->function, one->line), pair(other->function, other->line));
}

static int by_module_heat(const void *left, const void *right)
{
    const struct module_total *one = left;
    const struct module_total *other = right;
    int order = compare_seconds(other->self_seconds, one->self_seconds);
    return order ? order : strcmp(one->name, other->name);
}

struct ordering {
    const char *items;
    size_t size;
    comparison *compare;
};

static int by_item(const void *left, const void *right, void *context)
{
    const struct ordering *ordering = context;
    uint32_t one = *(const uint32_t *)left;
    uint32_t other = *(const uint32_t *)right;
    int order = ordering->compare ? ordering->compare(ordering->items + one * ordering->size,
                                                      ordering->items + other * ordering->size)
                                  : 0;
    return order ? order : COMPARE(one, other);
}

/* Keeps the items that are `wanted`, sorted if there is a comparison. Gives each old index its new
 * one, or NONE; the caller frees that. */
static uint32_t *rearrange(void *items, uint32_t *count, size_t size, const bool *wanted,
                           comparison *compare)
{
    uint32_t *moved_to = allocate(*count, sizeof *moved_to);
    AUTO_FREE uint32_t *order = allocate(*count, sizeof *order);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < *count; i++) {
        moved_to[i] = NONE;
        if (wanted[i])
            order[kept++] = i;
    }
    qsort_r(order, kept, sizeof *order, by_item, &(struct ordering){items, size, compare});
    AUTO_FREE char *sorted = allocate(kept, size);
    for (uint32_t i = 0; i < kept; i++) {
        memcpy(sorted + i * size, (char *)items + order[i] * size, size);
        moved_to[order[i]] = i;
    }
    if (kept > 0)
        memcpy(items, sorted, kept * size);
    *count = kept;
    return moved_to;
}

#define REARRANGE(vec, wanted, compare)                                                            \
    rearrange((vec).items, &(vec).count, sizeof(vec).items[0], wanted, compare)

static void tidy_frames(struct profile *profile)
{
    AUTO_FREE bool *wanted = allocate(profile->frames.count, sizeof *wanted);
    VEC_EACH (activity, profile->activities)
        wanted[activity->frame] = true;
    for (uint32_t i = profile->frames.count; i-- > 0;) {
        const struct frame *frame = &profile->frames.items[i];
        wanted[i] = wanted[i] || figures_any(frame->self);
        if (wanted[i] && frame->parent != NONE)
            wanted[frame->parent] = true;
    }
    AUTO_FREE uint32_t *moved_to = REARRANGE(profile->frames, wanted, NULL);
    VEC_EACH (frame, profile->frames)
        frame->parent = frame->parent == NONE ? NONE : moved_to[frame->parent];
    VEC_EACH (activity, profile->activities)
        activity->frame = moved_to[activity->frame];
}

typedef void visitor(uint32_t *reference, void *context);

static void note(uint32_t *reference, void *wanted)
{
    if (*reference != NONE)
        ((bool *)wanted)[*reference] = true;
}

static void move(uint32_t *reference, void *moved_to)
{
    if (*reference != NONE)
        *reference = ((uint32_t *)moved_to)[*reference];
}

static void each_line_reference(struct profile *profile, visitor *visit, void *context)
{
    VEC_EACH (frame, profile->frames)
        visit(&frame->line, context);
    VEC_EACH (instruction, profile->instructions)
        visit(&instruction->line, context);
    VEC_EACH (wait, profile->waits)
        visit(&wait->line, context);
    VEC_EACH (allocation, profile->allocations)
        visit(&allocation->line, context);
    VEC_EACH (call, profile->mpi_calls)
        visit(&call->operation.line, context);
    VEC_EACH (device, profile->devices)
        VEC_EACH (work, device->work)
            visit(&work->operation.line, context);
}

static void each_function_reference(struct profile *profile, visitor *visit, void *context)
{
    VEC_EACH (arc, profile->arcs) {
        visit(&arc->caller, context);
        visit(&arc->callee, context);
    }
    VEC_EACH (line, profile->lines)
        visit(&line->function, context);
    VEC_EACH (frame, profile->frames)
        visit(&frame->function, context);
    VEC_EACH (instruction, profile->instructions)
        visit(&instruction->function, context);
    VEC_EACH (wait, profile->waits) {
        visit(&wait->function, context);
        visit(&wait->call, context);
    }
    VEC_EACH (process, profile->processes)
        VEC_EACH (thread, process->threads)
            visit(&thread->hottest, context);
    VEC_EACH (allocation, profile->allocations)
        visit(&allocation->function, context);
    VEC_EACH (call, profile->mpi_calls)
        visit(&call->operation.function, context);
    VEC_EACH (device, profile->devices)
        VEC_EACH (work, device->work)
            visit(&work->operation.function, context);
    VEC_EACH (group, profile->rank_groups)
        visit(&group->function, context);
    VEC_EACH (region, profile->regions)
        visit(&region->function, context);
}

static void tidy_lines(struct profile *profile)
{
    AUTO_FREE bool *wanted = allocate(profile->lines.count, sizeof *wanted);
    VEC_EACH (line, profile->lines)
        wanted[VEC_INDEX(profile->lines, line)] = line->calls > 0;
    each_line_reference(profile, note, wanted);
    AUTO_FREE uint32_t *moved_to = REARRANGE(profile->lines, wanted, by_line_heat);
    each_line_reference(profile, move, moved_to);
}

static void tidy_functions(struct profile *profile)
{
    AUTO_FREE bool *wanted = allocate(profile->functions.count, sizeof *wanted);
    each_function_reference(profile, note, wanted);
    AUTO_FREE uint32_t *moved_to = REARRANGE(profile->functions, wanted, by_heat);
    each_function_reference(profile, move, moved_to);
}

void profile_tidy(struct profile *profile)
{
    VEC_SORT(profile->regions, by_work);
    while (profile->regions.count > 0 &&
           profile->regions.items[profile->regions.count - 1].seconds == 0)
        profile->regions.count--;
    tidy_frames(profile);
    tidy_lines(profile);
    tidy_functions(profile);
    VEC_SORT(profile->arcs, by_ends);
    VEC_SORT(profile->waits, by_wait);
    VEC_SORT(profile->ranks, by_number);
    VEC_SORT(profile->mpi_calls, compare_operations);
    VEC_EACH (device, profile->devices)
        VEC_SORT(device->work, compare_operations);
    VEC_SORT(profile->allocations, by_peak);
    VEC_SORT(profile->modules, by_module_heat);
}
