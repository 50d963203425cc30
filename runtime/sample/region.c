#include "sample/region.h"

#define MOST_NESTED 8

static bool read_open(struct unwinder *unwinder, struct membership membership,
                      struct region *region)
{
    peeker_forget(&unwinder->peeker);
    return peek(&unwinder->peeker, (uintptr_t)membership.region, region, sizeof *region) &&
           region->serial == membership.serial;
}

/* The depth of the stack without the frames that lie outside the library, or 0. */
static size_t depth_to_library(const struct stack *stack, uint32_t library)
{
    size_t depth = stack->depth;
    while (depth && SFP_MODULE_OF(stack->addresses[depth - 1]) != library)
        depth--;
    return depth;
}

/* A task calls out of the library. So does a spin, but only to libc, whose frame
 * is also the thread's outermost, or to the kernel's code. */
static bool runs_task(const struct stack *stack, size_t depth, uint32_t library)
{
    uint32_t libc = SFP_MODULE_OF(stack->addresses[stack->depth - 1]);
    while (depth && SFP_MODULE_OF(stack->addresses[depth - 1]) == library)
        depth--;
    uint32_t callee = depth ? SFP_MODULE_OF(stack->addresses[depth - 1]) : 0;
    return callee && callee != libc;
}

void region_join(struct stack *stack, struct unwinder *unwinder, struct membership membership)
{
    struct region region;
    for (int i = 0; i < MOST_NESTED && membership.region && !stack->cut; i++) {
        if (!read_open(unwinder, membership, &region))
            return;
        const struct module *library = module_at(region.library);
        size_t depth = library ? depth_to_library(stack, library->number) : 0;
        if (!depth || !(membership.in_body || runs_task(stack, depth, library->number)))
            return;
        stack->depth = depth;
        stack_unwind(stack, unwinder, &region.opener, true);
        /* Seen from the watcher, the region may have closed meanwhile. */
        if (!read_open(unwinder, membership, &region)) {
            stack->depth = depth;
            stack->cut = false;
            return;
        }
        membership = region.outer;
    }
}
