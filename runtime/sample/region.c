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

/* Returns true if the thread is in a task, whose origin has completed the stack. */
static bool unwind_thread(struct stack *stack, struct unwinder *unwinder,
                          struct python_reader *python, const struct registers *registers,
                          bool interrupted, const struct membership *membership)
{
    node_id origin = origin_node(membership->task);
    size_t first = stack->depth;
    bool in_task = stack_unwind(stack, unwinder, registers, interrupted,
                                origin ? membership->task_frame : NULL);
    python_add_frames(python, stack, first, !in_task && !stack->cut, membership->thread_id,
                      &unwinder->peeker);
    if (in_task && !stack->cut)
        stack_continue(stack, origin);
    return in_task;
}

void region_unwind(struct stack *stack, struct unwinder *unwinder, struct python_reader *python,
                   const struct registers *registers, bool interrupted,
                   struct membership membership)
{
    bool whole = unwind_thread(stack, unwinder, python, registers, interrupted, &membership);
    struct region region;
    for (int i = 0; i < MOST_NESTED && membership.region && !whole && !stack->cut; i++) {
        if (!read_open(unwinder, membership, &region))
            return;
        const struct module *library = module_at(region.library);
        size_t depth = library ? depth_to_library(stack, library->number) : 0;
        if (!depth || !(membership.in_body || runs_task(stack, depth, library->number)))
            return;
        stack->depth = depth;
        whole = unwind_thread(stack, unwinder, python, &region.opener, true, &region.outer);
        /* Seen from the watcher, the region may have closed meanwhile. */
        if (!read_open(unwinder, membership, &region)) {
            stack->depth = depth;
            stack->cut = false;
            return;
        }
        membership = region.outer;
    }
}
