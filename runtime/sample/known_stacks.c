#include "sample/known_stacks.h"

#include "python/position.h"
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
    uint64_t python; /* python_position() */
    node_id node;    /* 0 if its return addresses do not settle it */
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
                   (step == STEP_OUTERMOST &&
                    (thread->membership.region || (known->python && !stack->cut)));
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

/* `wanted` says where the thread is. It is added to `bucket`, unless that is negative. */
static node_id unwind(struct thread *thread, struct known_stacks *stacks,
                      const struct registers *registers, const struct known_stack *wanted,
                      int bucket)
{
    const void *callee = wanted->callee;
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

    struct known_stack *known = bucket >= 0 && node ? make_room(stacks) : NULL;
    if (known) {
        struct stack_cache *cache = stacks->cache;
        *known = *wanted;
        known->next = cache->buckets[bucket];
        known->node = note_returns(known, thread, registers, module != NULL) ? node : 0;
        cache->buckets[bucket] = known;
        cache->used += sizeof *known + known->depth * sizeof *known->returns;
    }
    signals_restore(mask);
    return node;
}

node_id current_node(struct thread *thread, struct known_stacks *stacks, const void *callee,
                     uintptr_t hint)
{
    struct registers registers;
    registers_capture(&registers);
    /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): the assembly has set it */
    uintptr_t sp = registers.value[REGISTER_SP];
    struct known_stack wanted = {.sp = sp, .callee = callee, .python = python_position()};
    int bucket = (int)(scramble(sp + scramble(hint + wanted.python)) % BUCKETS);
    const struct known_stack *known = stacks->cache ? stacks->cache->buckets[bucket] : NULL;
    while (known && !(known->sp == sp && known->callee == callee &&
                      known->python == wanted.python && is_current(known)))
        known = known->next;
    return known && known->node ? known->node
                                : unwind(thread, stacks, &registers, &wanted, known ? -1 : bucket);
}
