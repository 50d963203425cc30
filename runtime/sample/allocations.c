#include "sample/allocations.h"

#include "memory/heap.h"
#include "record/totals.h"
#include "sample/thread.h"

/* A sampled block stands for this many bytes at first. That is more than any small block has. */
#define FIRST_SAMPLE_BYTES (INT64_C(256) << 10)
/* A thread that allocates much needs fewer samples for each byte, so the step doubles. */
#define SAMPLES_PER_DOUBLING 512
#define MOST_DOUBLINGS 2
/* Learning a stack costs more than unwinding it, and pays only in a loop. */
#define BLOCKS_BEFORE_CACHING 256
#define MOST_TALLIES 512
#define SAMPLES_PER_SETTLING 4

/* What one stack has done with parked blocks. */
struct tally {
    struct sfp_holder *holder;
    struct sfp_value *allocated;
    struct sfp_value *allocations;
    struct sfp_value *freed;
};

THREAD_LOCAL int64_t allocation_countdown;
static THREAD_LOCAL uint64_t noise;
static THREAD_LOCAL int64_t samples;

static int64_t sample_bytes(void)
{
    return FIRST_SAMPLE_BYTES << smaller(samples / SAMPLES_PER_DOUBLING, MOST_DOUBLINGS);
}

/* Sampled bytes lie sample_bytes() apart on average, and at random so as not to keep step with a
 * loop. Gives the bytes that the block which ended the countdown stands for. That is 0 for a
 * thread's first small block, which only starts the count. */
static int64_t restart_countdown(void)
{
    bool started = noise;
    int64_t counted = started ? sample_bytes() : 0;
    samples += started;
    noise = scramble(noise + (started ? 1 : clock_ns(CLOCK_MONOTONIC))) | 1;
    int64_t chance = (int64_t)(noise >> 8) % sample_bytes();
    allocation_countdown += started ? sample_bytes() / 2 + chance : chance;
    return counted;
}

/* Takes the thread's caches, unless it has had few blocks, or this is a handler that has
 * interrupted their use. */
static struct allocating *take_caches(struct thread *thread)
{
    struct allocating *caches = &thread->allocating;
    if (caches->blocks < BLOCKS_BEFORE_CACHING || caches->busy)
        return NULL;
    caches->busy = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return caches;
}

static void leave_caches(struct allocating *caches)
{
    if (caches)
        STORE(caches->busy, false);
}

/* A stack that goes on in another thread's is not known by its return addresses. */
static bool has_own_stack(const struct thread *thread)
{
    return !thread->in_runtime && !thread->membership.region && !thread->membership.task &&
           !thread->service.pool;
}

static void add_tally(struct thread *thread, node_id node, struct sfp_holder *holder,
                      int64_t now_ns)
{
    struct allocating *caches = &thread->allocating;
    if (!caches->tallies)
        caches->tallies = pages_new(MOST_TALLIES * sizeof *caches->tallies);
    if (!caches->tallies || caches->by_node.count == MOST_TALLIES ||
        !index_make_room(&caches->by_node))
        return;
    struct values *values = &thread->cpu.values;
    struct tally *tally = &caches->tallies[caches->by_node.count];
    *tally = (struct tally){holder, values_take_tally(values, node, SFP_METRIC_ALLOCATED, now_ns),
                            values_take_tally(values, node, SFP_METRIC_ALLOCATIONS, now_ns),
                            values_take_tally(values, node, SFP_METRIC_FREED, now_ns)};
    if (caches->by_node.count == 0)
        caches->settled_ns = now_ns;
    if (tally->allocated && tally->allocations && tally->freed)
        index_add(&caches->by_node, node, tally);
}

/* `node` is 0 if the stack is still to be unwound. */
static void record(struct thread *thread, const void *block, size_t size, int64_t bytes,
                   node_id node, bool wants_tally)
{
    uint64_t mask = signals_block();
    if (!node) {
        struct registers registers;
        registers_capture(&registers);
        stack_start(&thread->stack, 0);
        node = thread_unwind(thread, &registers);
    }
    int64_t now_ns = totals_age_ns();
    struct period now = {now_ns, now_ns};
    tree_add(&thread->cpu, node, SFP_METRIC_ALLOCATED, bytes, 0, now);
    tree_add(&thread->cpu, node, SFP_METRIC_ALLOCATIONS, bytes / larger((int64_t)size, 1), 0, now);
    struct sfp_holder *holder = heap_add(block, bytes, size < LARGE_BLOCK_BYTES, node);
    if (holder && wants_tally)
        add_tally(thread, node, holder, now_ns);
    thread->allocating.blocks++;
    signals_restore(mask);
}

void allocation_record(const void *block, size_t size)
{
    bool sampled = size < LARGE_BLOCK_BYTES;
    struct thread *thread = this_thread;
    int64_t bytes = sampled ? restart_countdown() : (int64_t)size;
    if (!bytes || !block || !thread)
        return;
    struct allocating *caches = has_own_stack(thread) ? take_caches(thread) : NULL;
    node_id node = caches ? current_node(thread, &caches->stacks, NULL, 0) : 0;
    struct tally *tally = node && !sampled ? index_find(&caches->by_node, node) : NULL;
    if (tally && heap_add_parked(&caches->parked, block, size, tally->holder)) {
        machine_add(&tally->allocated->value, size);
        machine_add(&tally->allocations->value, 1);
    } else {
        record(thread, block, size, bytes, node, node && !sampled && !tally);
    }
    leave_caches(caches);
}

uint64_t allocation_forget(const void *block)
{
    struct thread *thread = this_thread;
    struct allocating *caches = thread ? take_caches(thread) : NULL;
    struct freed freed = caches ? heap_remove_parked(&caches->parked, block) : (struct freed){0};
    if (freed.bytes) {
        /* Only a stack with a tally can have filled the record. */
        machine_add(&((struct tally *)index_find(&caches->by_node, freed.node))->freed->value,
                    freed.bytes);
    } else {
        uint64_t mask = signals_block();
        freed = heap_remove(block, caches && caches->by_node.count ? &caches->parked : NULL);
        if (freed.bytes && thread) {
            int64_t now_ns = totals_age_ns();
            tree_add(&thread->cpu, freed.node, SFP_METRIC_FREED, (int64_t)freed.bytes, 0,
                     (struct period){now_ns, now_ns});
        }
        signals_restore(mask);
    }
    leave_caches(caches);
    return freed.bytes;
}

void allocations_settle(struct thread *thread)
{
    struct allocating *caches = &thread->allocating;
    if (caches->by_node.count == 0 || thread->samples % SAMPLES_PER_SETTLING)
        return;
    int64_t start_ns = caches->settled_ns, end_ns = caches->settled_ns = totals_age_ns();
    for (size_t i = 0; i < caches->by_node.count; i++) {
        const struct tally *tally = &caches->tallies[i];
        values_settle(&thread->cpu.values, tally->allocated, start_ns, end_ns);
        values_settle(&thread->cpu.values, tally->allocations, start_ns, end_ns);
        values_settle(&thread->cpu.values, tally->freed, start_ns, end_ns);
    }
}
