/* Chooses the frames that a thread's stack goes on into, from what pool.c has noted. */
#include "sample/pool.h"

#include "sample/thread.h"

/* Threads that start threads would make ever deeper stacks. */
#define MOST_JOINED_FRAMES (MOST_FRAMES / 2)

/* The frames that some stacks share. */
struct shared {
    node_id node;
    uint64_t function; /* if they differ within the innermost function, its start */
};

static uint64_t function_of(struct unwinder *unwinder, node_id node)
{
    uint64_t address = node_address(node);
    return sfp_is_python(address) ? address - SFP_PYTHON_LINE_OF(address)
                                  : function_around(unwinder, address);
}

static struct shared share(struct unwinder *unwinder, struct shared shared, node_id other)
{
    node_id one = shared.node, inner = 0, other_inner = 0;
    while (one != other)
        if (one > other)
            one = node_parent(inner = one);
        else
            other = node_parent(other_inner = other);
    if (!inner)
        return shared;
    uint64_t function = other_inner ? function_of(unwinder, inner) : 0;
    if (function && function == function_of(unwinder, other_inner))
        return (struct shared){inner, function};
    return (struct shared){one, 0};
}

static bool passes_through(node_id node, uint32_t module)
{
    while (node && SFP_MODULE_OF(node_address(node)) != module)
        node = node_parent(node);
    return node;
}

/* The caller of the outermost function of a library that another stack also has, among `own`. */
static node_id find_shared_call(struct unwinder *unwinder, node_id node, uint32_t library,
                                const uint64_t *own, size_t count)
{
    node_id call = 0;
    for (; node; node = node_parent(node)) {
        uint64_t address = node_address(node);
        uint64_t function =
            SFP_MODULE_OF(address) == library ? function_around(unwinder, address) : 0;
        for (size_t i = 0; function && i < count; i++)
            call = function == own[i] ? node_parent(node) : call;
    }
    return call;
}

/* The functions of a module that a thread is in, from the outside, but for the outermost. */
static size_t list_functions(struct thread *thread, uint32_t module, uint64_t *functions,
                             size_t room)
{
    const uint64_t *addresses = thread->stack.addresses;
    size_t depth = thread->stack.depth, count = 0;
    while (depth && SFP_MODULE_OF(addresses[depth - 1]) != module)
        depth--;
    for (; depth > 1 && count < room && SFP_MODULE_OF(addresses[depth - 2]) == module; depth--)
        functions[count++] = function_around(&thread->unwinder, addresses[depth - 2]);
    return count;
}

/* The call by which another thread's newest sample came to one of these functions, or 0. */
static node_id sight(struct thread *thread, const struct thread *other, uint32_t module,
                     const uint64_t *functions, size_t count)
{
    uint64_t order = other->service.last_sample_order;
    if (!count || other->routine == thread->routine || order <= thread->service.sighted_order)
        return 0;
    node_id call =
        find_shared_call(&thread->unwinder, other->service.last_sample, module, functions, count);
    if (call)
        thread->service.sighted_order = order;
    return call;
}

/* Some libraries' workers spin between jobs, as OpenBLAS's do, and need no signal. But the asker
 * takes a share of the job, so its samples show it in the same functions. Returns false if the
 * thread is in none but its own routine. */
static bool look_for_asker(struct thread *thread, uint32_t library)
{
    uint64_t functions[8];
    size_t count = list_functions(thread, library, functions, COUNT_OF(functions));
    for (const struct thread *other = threads_first(); other; other = other->next) {
        node_id call = sight(thread, other, library, functions, count);
        thread->service.sighted = call ? call : thread->service.sighted;
    }
    return count;
}

/* A pool in the program may do the same. There it is only a doubt, since the program may have
 * reasons of its own to call the function of a job. */
static void look_for_doubt(struct thread *thread)
{
    struct service *service = &thread->service;
    uint64_t job;
    size_t count = list_functions(thread, PROGRAM_MODULE, &job, 1);
    node_id call = sight(thread, service->asker, PROGRAM_MODULE, &job, count);
    if (call && service->askers.count)
        add_asker(&service->askers, call);
}

static struct shared find_asker(struct thread *thread)
{
    struct service *service = &thread->service;
    struct unwinder *unwinder = &thread->unwinder;
    pool_catch_up(thread);
    const struct module *home = module_at((uintptr_t)thread->routine);
    bool in_library = home && home->number != PROGRAM_MODULE;
    node_id live =
        in_library || service->while_live ? trace_live_part(&service->trace, &unwinder->peeker) : 0;
    /* A trace with no height may look live when it is not. */
    if (in_library && !(service->trace.height && passes_through(live, home->number))) {
        bool working = look_for_asker(thread, home->number);
        if (service->sighted)
            return (struct shared){working ? service->sighted : 0, 0};
    }
    if (service->channel && service->asker && !service->while_live)
        look_for_doubt(thread);
    const struct askers *askers = &service->askers;
    if (!askers->count || askers->count > COUNT_OF(askers->nodes))
        return (struct shared){0};
    struct shared shared = {askers->nodes[0], 0};
    for (unsigned i = 1; i < askers->count; i++)
        shared = share(unwinder, shared, askers->nodes[i]);
    return service->while_live ? share(unwinder, shared, live) : shared;
}

void pool_join(struct thread *thread)
{
    struct stack *stack = &thread->stack;
    if (!thread->service.pool || thread->membership.region || thread->membership.task)
        return;
    struct shared asker = find_asker(thread);
    size_t depth = stack->depth;
    if (!asker.node || depth >= MOST_JOINED_FRAMES)
        return;
    bool cut = stack->cut;
    stack_push(stack, SFP_MARK_ASKED, 0);
    stack_continue(stack, asker.node);
    if (asker.function)
        stack->addresses[depth + 1] = asker.function;
    if (stack->depth > MOST_JOINED_FRAMES)
        stack->depth = depth;
    stack->cut = cut;
}
