#include "sample/allocations.h"

#include "memory/heap.h"
#include "record/totals.h"
#include "sample/thread.h"

/* A sampled block stands for this many bytes. That is more than any small block has. */
#define SAMPLE_BYTES (INT64_C(256) << 10)

THREAD_LOCAL int64_t allocation_countdown;
static THREAD_LOCAL uint64_t noise;

/* Sampled bytes lie SAMPLE_BYTES apart on average, and at random so as not to keep step with a
 * loop. Returns false for a thread's first small block, which only starts the count. */
static bool restart_countdown(void)
{
    bool started = noise;
    noise = scramble(noise + (started ? 1 : clock_ns(CLOCK_MONOTONIC))) | 1;
    int64_t chance = (int64_t)(noise >> 8) % SAMPLE_BYTES;
    allocation_countdown += started ? SAMPLE_BYTES / 2 + chance : chance;
    return started;
}

void allocation_record(const void *block, size_t size)
{
    bool sampled = size < LARGE_BLOCK_BYTES;
    struct thread *thread = this_thread;
    if ((sampled && !restart_countdown()) || !block || !thread)
        return;
    uint64_t mask = signals_block();
    struct registers registers;
    registers_capture(&registers);
    stack_start(&thread->stack, 0);
    node_id node = thread_unwind(thread, &registers);
    int64_t bytes = sampled ? SAMPLE_BYTES : (int64_t)size, now_ns = totals_age_ns();
    struct period now = {now_ns, now_ns};
    tree_add(&thread->cpu, node, SFP_METRIC_ALLOCATED, bytes, 0, now);
    tree_add(&thread->cpu, node, SFP_METRIC_ALLOCATIONS, bytes / larger((int64_t)size, 1), 0, now);
    heap_add(block, bytes, sampled, node);
    signals_restore(mask);
}
