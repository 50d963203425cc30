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

THREAD_LOCAL int64_t allocation_countdown;
static THREAD_LOCAL uint64_t noise;
static THREAD_LOCAL int64_t samples;
static THREAD_LOCAL int64_t blocks;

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

/* A stack that goes on in another thread's is not known by its return addresses. */
static node_id allocating_node(struct thread *thread)
{
    if (++blocks > BLOCKS_BEFORE_CACHING && !thread->in_runtime && !thread->membership.region &&
        !thread->membership.task && !thread->service.pool)
        return current_node(thread, &thread->allocating, NULL, 0);
    struct registers registers;
    registers_capture(&registers);
    stack_start(&thread->stack, 0);
    return thread_unwind(thread, &registers);
}

void allocation_record(const void *block, size_t size)
{
    bool sampled = size < LARGE_BLOCK_BYTES;
    struct thread *thread = this_thread;
    int64_t bytes = sampled ? restart_countdown() : (int64_t)size;
    if (!bytes || !block || !thread)
        return;
    uint64_t mask = signals_block();
    node_id node = allocating_node(thread);
    int64_t now_ns = totals_age_ns();
    struct period now = {now_ns, now_ns};
    tree_add(&thread->cpu, node, SFP_METRIC_ALLOCATED, bytes, 0, now);
    tree_add(&thread->cpu, node, SFP_METRIC_ALLOCATIONS, bytes / larger((int64_t)size, 1), 0, now);
    heap_add(block, bytes, sampled, node);
    signals_restore(mask);
}

uint64_t allocation_forget(const void *block)
{
    uint64_t mask = signals_block();
    node_id node;
    uint64_t bytes = heap_remove(block, &node);
    if (bytes && this_thread) {
        int64_t now_ns = totals_age_ns();
        tree_add(&this_thread->cpu, node, SFP_METRIC_FREED, (int64_t)bytes, 0,
                 (struct period){now_ns, now_ns});
    }
    signals_restore(mask);
    return bytes;
}
