#include "sample/pool.h"

#include "sample/thread.h"

#include <string.h>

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

void add_asker(struct askers *askers, node_id node)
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

void pool_catch_up(struct thread *thread)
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
    pool_catch_up(thread);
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
