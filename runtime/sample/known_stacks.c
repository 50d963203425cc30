#include "sample/known_stacks.h"

#include "sample/thread.h"

#include <string.h>

#define BUCKETS 256
#define CACHE_BYTES ((size_t)512 << 10)

struct return_address {
    const uintptr_t *place;
    uintptr_t value;
};

struct known_stack {
    struct known_stack *next;
    uintptr_t sp;
    const void *callee;
    node_id node; /* 0 if its return addresses do not settle it, as under an interpreter */
    uint32_t depth;
    struct return_address returns[];
};

/* It is emptied when it is full. */
struct stack_cache {
    struct known_stack *buckets[BUCKETS];
    size_t used;
    uint8_t room[];
};

/* From the inside out: each match shows that the next place is still on the stack. */
static bool is_current(const struct known_stack *known)
{
    for (uint32_t i = 0; i < known->depth; i++)
        if (*known->returns[i].place != known->returns[i].value)
            return false;
    return true;
}

/* Notes where the return addresses lie. Says whether they account for the thread's whole `stack`,
 * from its address number `matched` on. */
static bool note_returns(struct known_stack *known, struct thread *thread,
                         const struct registers *registers, size_t matched)
{
    const struct stack *stack = &thread->stack;
    struct frame frames[2] = {{.registers = *registers, .interrupted = true}};
    frame_locate(&thread->unwinder, &frames[0]);
    for (; known->depth < MOST_FRAMES; known->depth++) {
        const struct frame *frame = &frames[known->depth % 2];
        struct frame *caller = &frames[(known->depth + 1) % 2];
        matched += matched < stack->depth && stack->addresses[matched] == frame->address;
        if (frame->rule.signal_frame)
            return false;
        enum step step = frame_step(&thread->unwinder, frame, caller);
        if (step != STEP_TAKEN || !caller->module)
            /* A worker's stack goes on in another thread's, far from the line that made the call.
             */
            return matched + stack->cut == stack->depth ||
                   (step == STEP_OUTERMOST && thread->membership.region);
        uintptr_t place = caller->registers.value[REGISTER_SP] - sizeof place, value;
        if (!peek_word(&thread->unwinder.peeker, place, &value) ||
            value != caller->registers.value[REGISTER_PC])
            return false;
        known->returns[known->depth] = (struct return_address){(const uintptr_t *)place, value};
    }
    return false;
}

static struct known_stack *make_room(struct known_stacks *stacks)
{
    if (!stacks->cache && !(stacks->cache = pages_new(CACHE_BYTES)))
        return NULL;
    struct stack_cache *cache = stacks->cache;
    size_t most = sizeof(struct known_stack) + MOST_FRAMES * sizeof(struct return_address);
    if (sizeof *cache + cache->used + most > CACHE_BYTES)
        memset(cache, 0, sizeof *cache);
    return (struct known_stack *)(cache->room + cache->used);
}

static node_id unwind(struct thread *thread, const struct registers *registers, const void *callee,
                      size_t bucket, bool is_new)
{
    uint64_t mask = signals_block();
    struct stack *stack = &thread->stack;
    stack_start(stack, 0);
    const struct module *module = callee ? module_at((uintptr_t)callee) : NULL;
    if (module)
        stack->addresses[stack->depth++] =
            SFP_ADDRESS(module->number, (uintptr_t)callee - module->placement.bias);
    bool in_runtime = thread->in_runtime;
    thread->in_runtime = false;
    node_id node = thread_unwind(thread, registers);
    thread->in_runtime = in_runtime;

    struct known_stack *known = is_new && node ? make_room(&thread->operations.stacks) : NULL;
    if (known) {
        struct stack_cache *cache = thread->operations.stacks.cache;
        *known = (struct known_stack){
            .next = cache->buckets[bucket], .sp = registers->value[REGISTER_SP], .callee = callee};
        known->node = note_returns(known, thread, registers, module != NULL) ? node : 0;
        cache->buckets[bucket] = known;
        cache->used += sizeof *known + known->depth * sizeof *known->returns;
    }
    signals_restore(mask);
    return node;
}

node_id current_node(struct thread *thread, const void *callee, uintptr_t hint)
{
    struct registers registers;
    registers_capture(&registers);
    /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): the assembly has set it */
    uintptr_t sp = registers.value[REGISTER_SP];
    size_t bucket = scramble(sp + scramble(hint)) % BUCKETS;
    const struct stack_cache *cache = thread->operations.stacks.cache;
    const struct known_stack *known = cache ? cache->buckets[bucket] : NULL;
    while (known && !(known->sp == sp && known->callee == callee && is_current(known)))
        known = known->next;
    return known && known->node ? known->node : unwind(thread, &registers, callee, bucket, !known);
}
