#include "sample/pool.h"

#include "sample/thread.h"

#include <string.h>

/* Threads that start threads would make ever deeper stacks. */
#define MOST_JOINED_FRAMES (MOST_FRAMES / 2)
/* A pool whose stack is not known. No node is this early in the file. */
#define UNKNOWN_POOL 1

/* One that shares its slot with another is forgotten. */
static struct channel {
    const void *address;
    uint32_t pool;        /* of the last thread that waited on it */
    unsigned serial;      /* how many requests it has had */
    unsigned drains;      /* how often `askers` started afresh */
    bool drained;         /* those requests have all been taken */
    bool mutual;          /* one thread both signals it and waits on it, as at a barrier */
    struct askers askers; /* since it was last drained */
    struct thread *asker;
    const struct trace *trace;
} channels[2048] LARGE;

static bool has_threads;
static uint64_t samples;

void pool_start(void)
{
    if (has_threads)
        memset(channels, 0, sizeof channels);
    has_threads = false;
}

static struct channel *slot_of(const void *address)
{
    return &channels[scramble((uintptr_t)address) % COUNT_OF(channels)];
}

static struct channel *find_channel(const void *address)
{
    return address && slot_of(address)->address == address ? slot_of(address) : NULL;
}

static struct channel *add_channel(const void *address)
{
    struct channel *channel = slot_of(address);
    if (channel->address != address)
        *channel = (struct channel){.address = address};
    return channel;
}

/* A node of 0 is a stack that is not known. */
static void add_asker(struct askers *askers, node_id node)
{
    unsigned count = LOAD(askers->count);
    for (unsigned i = 0; i < count && i < COUNT_OF(askers->nodes); i++)
        if (askers->nodes[i] == node)
            return;
    bool fits = count < COUNT_OF(askers->nodes);
    if (fits)
        askers->nodes[count] = node;
    STORE(askers->count, fits ? count + 1 : COUNT_OF(askers->nodes) + 1);
}

void pool_note_creation(struct thread *made)
{
    struct thread *thread = this_thread;
    if (!thread)
        return;
    has_threads = true;
    const struct trace *trace = trace_here(thread);
    struct service *service = &made->service;
    service->pool = thread->service.last_pool = trace ? trace->node : UNKNOWN_POOL;
    service->creator = service->asker = thread;
    service->creator_life = thread->life;
    service->creator_requests = thread->service.requests;
    /* Nothing tells a thread that is left to its work from a pool that takes its orders unseen. */
    service->while_live = true;
    if (trace) {
        trace_copy(&service->trace, trace);
        add_asker(&service->askers, trace->node);
    }
}

/* Whether a signal asks for work, rather than says that work is done. */
static bool is_request(const struct thread *thread, const struct channel *channel)
{
    const struct thread *asker = LOAD(channel->asker);
    if (!asker || asker == thread)
        return false;
    const struct service *own = &thread->service, *other = &asker->service;
    return asker == own->creator ||
           (other->pool != own->pool && other->asker != thread && other->creator != thread &&
            !(own->is_asker && other->channel));
}

static void take_requests(struct service *service, const struct channel *channel)
{
    struct thread *asker = LOAD(channel->asker);
    const struct trace *trace = LOAD(channel->trace);
    if (asker && !asker->service.is_asker)
        asker->service.is_asker = true;
    service->asker = asker;
    service->askers = channel->askers;
    service->trace.count = 0;
    if (trace)
        trace_copy(&service->trace, trace);
    service->while_live = channel->mutual;
    service->replied = false;
    service->channel = channel->address;
    service->serial = channel->serial;
    service->drains = channel->drains;
    service->sighted = 0;
    service->sighted_order = LOAD(samples);
}

/* A new thread may find its first job without waiting. Its channel is then the one that its creator
 * has signalled meanwhile. */
static void find_first_channel(struct thread *thread)
{
    struct service *service = &thread->service;
    const struct service *creator = &service->creator->service;
    const struct channel *channel = find_channel(creator->last_channel);
    if (channel && thread->charged_ns == thread->begin_cpu_ns &&
        service->creator->life == service->creator_life &&
        creator->requests != service->creator_requests &&
        (channel->pool ? channel->pool : creator->last_pool) == service->pool)
        take_requests(service, channel);
}

/* A thread may go from one job to the next without waiting. */
static void catch_up(struct thread *thread)
{
    struct service *service = &thread->service;
    if (service->pool && !service->channel)
        find_first_channel(thread);
    const struct channel *channel = find_channel(service->channel);
    if (!channel)
        return;
    service->while_live |= channel->mutual;
    if (channel->serial == service->serial || !is_request(thread, channel))
        return;
    if (service->replied && channel->drains != service->drains) {
        take_requests(service, channel);
        return;
    }
    struct askers more = channel->askers;
    for (unsigned i = 0; i < more.count; i++)
        add_asker(&service->askers, i < COUNT_OF(more.nodes) ? more.nodes[i] : 0);
    service->serial = channel->serial;
}

void pool_note_signal(const void *address)
{
    struct thread *thread = this_thread;
    if (!thread || !has_threads)
        return;
    struct service *service = &thread->service;
    catch_up(thread);
    service->replied = true;
    struct channel *channel = service->last_pool ? add_channel(address) : find_channel(address);
    if (!channel)
        return;
    if (address == service->channel || (channel->pool && channel->pool == service->pool)) {
        channel->mutual = true;
        return;
    }
    const struct trace *trace = trace_here(thread);
    if (channel->drained) {
        channel->drained = false;
        channel->askers.count = 0;
        channel->drains++;
    }
    add_asker(&channel->askers, trace ? trace->node : 0);
    STORE(channel->trace, trace);
    STORE(channel->asker, thread);
    STORE(channel->serial, channel->serial + 1);
    service->last_channel = address;
    service->requests++;
}

void pool_note_wait(const void *address, bool drained)
{
    struct thread *thread = this_thread;
    if (!thread || !has_threads)
        return;
    struct service *service = &thread->service;
    /* A thread that asked and now waits is taken to be waiting for that work. */
    struct channel *asked = find_channel(service->last_channel);
    if (asked) {
        asked->drained = true;
        asked->mutual |= asked->address == address;
    }
    if (!service->pool)
        return;
    struct channel *channel = add_channel(address);
    channel->pool = service->pool;
    channel->drained |= drained;
}

void pool_note_waking(const void *address, bool signalled)
{
    struct thread *thread = this_thread;
    if (!thread || !thread->service.pool)
        return;
    const struct channel *channel = find_channel(address);
    if (signalled && channel && is_request(thread, channel))
        take_requests(&thread->service, channel);
    else if (address == thread->service.channel)
        thread->service.askers.count = 0;
}

void pool_note_sample(struct thread *thread, node_id node)
{
    thread->service.last_sample = node;
    thread->service.last_sample_order = ADD(samples, 1) + 1;
}

uint64_t pool_state(const struct service *service)
{
    uint64_t state = service->sighted;
    for (unsigned i = 0; i < service->askers.count && i < COUNT_OF(service->askers.nodes); i++)
        state = scramble(state + service->askers.nodes[i]);
    return state;
}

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
    catch_up(thread);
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
