/* The kernel does not give a blocked thread's frame pointer, and some assembly
 * has no unwind data or wrong ones. The return address is still on the stack,
 * among stale ones. We believe one only if its call went to this function, or may
 * have, and the stack unwinds from it. */
#include "base/sys.h"
#include "code.h"
#include "unwind/fde.h"
#include "unwind/step.h"

/* Bounds on the time that one search takes. */
#define MOST_WORDS 16384
#define MOST_LOADS 160
#define MOST_TRIAL_STEPS 128

#define WORD sizeof(uintptr_t)
#define LOWEST_CODE 0x10000
#define HIGHEST_CODE (UINT64_C(1) << 47)

enum match { MATCH_NO, MATCH_MAYBE, MATCH_YES };

struct search {
    struct unwinder *unwinder;
    struct frame frame; /* with a rule for the registers that we can restore */
    bool doubt;         /* we may have passed the true return address */
};

static enum match match_target(const struct search *search, uintptr_t target)
{
    const struct frame *frame = &search->frame;
    const struct placement *placement = &frame->module->placement;
    if (!target)
        return MATCH_MAYBE;
    if (frame->rule.function)
        return target == frame->rule.function ? MATCH_YES : MATCH_NO;
    struct fde fde;
    return target >= placement->code.start && target <= frame->registers.value[REGISTER_PC] &&
                   !fde_find(&search->unwinder->peeker, placement->unwind_table, target, &fde)
               ? MATCH_MAYBE
               : MATCH_NO;
}

/* How unwinding from `start` ends. A stale chain leads back into the function itself. */
static enum step trial(const struct search *search, const struct frame *start, bool recursion)
{
    struct frame frames[2] = {*start};
    for (unsigned i = 0; i < MOST_TRIAL_STEPS; i++) {
        const struct frame *frame = &frames[i % 2];
        if (!recursion && frame->rule.function == search->frame.rule.function)
            return STEP_LOST;
        enum step step = frame_step(search->unwinder, frame, &frames[(i + 1) % 2]);
        if (step != STEP_TAKEN)
            return step;
    }
    return STEP_OUTERMOST;
}

static bool accept(struct search *search, uintptr_t slot, bool predicted, struct frame *caller)
{
    struct peeker *peeker = &search->unwinder->peeker;
    uintptr_t word, target;
    if (!peek_word(peeker, slot, &word) || !code_follows_call(peeker, word, &target) ||
        frame_step_from(search->unwinder, &search->frame, slot + WORD, caller) != STEP_TAKEN ||
        !caller->module)
        return false;
    if (predicted)
        return true;
    enum match match = match_target(search, target);
    enum step end = trial(search, caller, match == MATCH_YES);
    if (match == MATCH_YES)
        return end != STEP_LOST;
    if (match == MATCH_MAYBE && end == STEP_OUTERMOST && !search->doubt)
        return true;
    /* A tail call hides the target, and a caller may lack unwind data as well. */
    search->doubt |= end != STEP_LOST || !caller->rule.function;
    return false;
}

/* Keeps what the rule says relative to the return address, if it was a good rule. */
static void prepare_rule(struct rule *rule, enum step failure)
{
    for (size_t i = 0; i < PRESERVED_COUNT && failure == STEP_LOST; i++)
        rule->row.saved[i] = (struct place){.kind = PLACE_UNKNOWN};
    rule->row.saved[PRESERVED_COUNT - 1] = (struct place){-(int)WORD, 0, PLACE_MEMORY, BASE_CFA};
}

/* A function that realigns its stack pushes a copy of the return address, and
 * then the frame pointer, from which its rule finds the rest. */
static bool step_from_realigned(struct unwinder *unwinder, const struct frame *frame,
                                uintptr_t slot, struct frame *caller)
{
    struct frame known = *frame;
    uintptr_t copy;
    registers_set(&known.registers, REGISTER_FP, slot - WORD);
    return peek_word(&unwinder->peeker, slot, &copy) &&
           frame_step(unwinder, &known, caller) == STEP_TAKEN &&
           caller->registers.value[REGISTER_PC] == copy && caller->module;
}

bool frame_recover(struct unwinder *unwinder, const struct frame *frame, enum step failure,
                   struct frame *caller)
{
    if (!frame->module)
        return false;
    struct peeker *peeker = &unwinder->peeker;
    struct search search = {unwinder, *frame, false};
    prepare_rule(&search.frame.rule, failure);
    bool framed = failure == STEP_NEEDS_REGISTER;
    bool realigned = framed && frame->rule.row.cfa.kind == PLACE_MEMORY;
    size_t size = framed ? code_frame_size(peeker, frame->rule.function) : 0;
    uintptr_t first = round_up(frame->registers.value[REGISTER_SP] + size, WORD), word;
    unsigned loads = peeker->loads;
    for (uintptr_t slot = first; slot < first + MOST_WORDS * WORD; slot += WORD) {
        if (peeker->loads - loads > MOST_LOADS || !peek_word(peeker, slot, &word))
            break;
        if (word < LOWEST_CODE || word > HIGHEST_CODE)
            continue;
        if (realigned ? step_from_realigned(unwinder, frame, slot, caller)
                      : accept(&search, slot, size && slot == first, caller))
            return true;
    }
    return false;
}
