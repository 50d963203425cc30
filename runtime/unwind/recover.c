/* The kernel does not give a blocked thread's frame pointer, and some assembly
 * has no unwind data or wrong ones. The return address is still on the stack,
 * among stale ones. We believe one only if its call went to this function, or may
 * have, and the stack unwinds from it. */
#include "base/sys.h"
#include "unwind/code.h"
#include "unwind/fde.h"
#include "unwind/step.h"

/* Bounds on the time that one search takes. */
#define MOST_WORDS 16384
#define MOST_LOADS 128
#define MOST_LOADS_IF_BLOCKED 1024 /* the watcher's time does not hold the program up */
#define MOST_TRIAL_STEPS 128

/* Outside main, or a thread's routine, there are at most this many more. */
#define START_FRAMES 2

/* Of a function with no unwind data. */
#define SMALL_FRAME_WORDS 64
#define LARGEST_FRAME_BYTES (8 << 20)
#define LEAST_REALIGNMENT 32

#define WORD sizeof(uintptr_t)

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

struct trial {
    enum step end;
    unsigned steps;
};

/* Unwinds from `start`. A stale chain of frames may be whole, but then it leads
 * through this function, or through a call that went to it. */
static struct trial try_unwinding(const struct search *search, const struct frame *start,
                                  bool may_recur)
{
    uintptr_t function = search->frame.rule.function, target;
    struct frame frames[2] = {*start};
    for (unsigned i = 0; i < MOST_TRIAL_STEPS; i++) {
        const struct frame *frame = &frames[i % 2];
        if (function && !may_recur &&
            (frame->rule.function == function ||
             (code_follows_call(&search->unwinder->peeker, frame->registers.value[REGISTER_PC],
                                &target) &&
              target == function)))
            return (struct trial){STEP_LOST, i};
        enum step step = frame_step(search->unwinder, frame, &frames[(i + 1) % 2]);
        if (step != STEP_TAKEN)
            return (struct trial){step, i};
    }
    return (struct trial){STEP_OUTERMOST, MOST_TRIAL_STEPS};
}

/* Most stale calls through a register are libc's own. A true one usually comes
 * from the function's own module, from ours, the loader's, or the start of a thread. */
static bool is_likely_caller(const struct search *search, const struct frame *caller,
                             struct trial trial)
{
    /* Assembly hides where it saved the frame pointer, which a function further out may need. */
    if (trial.end == STEP_NEEDS_REGISTER)
        return !search->frame.rule.function && caller->module == search->frame.module;
    return trial.end == STEP_OUTERMOST &&
           (caller->module == search->frame.module || trial.steps <= START_FRAMES ||
            caller->module->placement.is_loader ||
            caller->module->record->flags & SFP_MODULE_RUNTIME);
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
    struct trial trial = try_unwinding(search, caller, match == MATCH_YES);
    bool unwinds = trial.end != STEP_LOST;
    if (match == MATCH_YES)
        return unwinds;
    if (match == MATCH_MAYBE && !search->doubt &&
        (target ? unwinds : is_likely_caller(search, caller, trial)))
        return true;
    /* A tail call hides the target, and a caller may lack unwind data as well. */
    search->doubt |= unwinds || !caller->rule.function;
    return false;
}

/* Keeps what the rule says relative to the return address, if it was a good rule. */
static void prepare_rule(struct rule *rule, enum step failure)
{
    for (size_t i = 0; i < PRESERVED_COUNT && failure == STEP_LOST; i++)
        rule->row.saved[i] = (struct place){.kind = PLACE_UNKNOWN};
    rule->row.saved[PRESERVED_COUNT - 1] = (struct place){-(int)WORD, 0, PLACE_MEMORY, BASE_CFA};
}

/* Whether aligning the stack may have moved its top from `before` down to `after`.
 * One register may have been pushed first. */
static bool is_realignment(uintptr_t before, uintptr_t after)
{
    return after <= before && before - after <= (after & -after);
}

/* A function that realigns its stack pushes a copy of the return address, and
 * then the frame pointer, from which its rule finds the rest. In a stale plain
 * frame, a saved register may lead the rule back to `slot`, which is no copy. */
static bool accept_realigned(struct search *search, const struct frame *frame, uintptr_t slot,
                             struct frame *caller)
{
    struct peeker *peeker = &search->unwinder->peeker;
    struct frame known = *frame;
    uintptr_t copy, target;
    registers_set(&known.registers, REGISTER_FP, slot - WORD);
    if (!peek_word(peeker, slot, &copy) ||
        frame_step(search->unwinder, &known, caller) != STEP_TAKEN ||
        caller->registers.value[REGISTER_PC] != copy || !caller->module ||
        !is_realignment(caller->registers.value[REGISTER_SP] - WORD, slot + WORD) ||
        !code_follows_call(peeker, copy, &target))
        return false;
    enum match match = match_target(search, target);
    search->doubt |= match == MATCH_NO;
    return match == MATCH_YES || !search->doubt;
}

/* The bytes below the return address in which the rule has registers. */
static size_t saved_size(const struct row *row)
{
    int32_t lowest = -(int32_t)WORD;
    for (size_t i = 0; i < PRESERVED_COUNT; i++) {
        struct place place = row->saved[i];
        if (place.kind == PLACE_MEMORY && place.base == BASE_CFA && place.offset < lowest)
            lowest = place.offset;
    }
    return -lowest - WORD;
}

/* Rules out, at no cost, most numbers and pointers into the stack itself. */
static bool may_be_code(uintptr_t word, uintptr_t slot)
{
    enum { NEAR = 1 << 16, ADDRESS_BITS = 47 };
    if (word < NEAR || word >> ADDRESS_BITS)
        return false;
    return !span_holds((struct span){slot - NEAR, slot + NEAR}, word) || module_known_at(word);
}

/* Assembly that makes itself a large or aligned frame keeps the old stack pointer in a register
 * that calls preserve. The frame is full of stale calls, so the search starts again above it. */
static bool accept_above_saved_top(struct search search, struct frame *caller)
{
    static const uint8_t numbers[] = {PRESERVED_REGISTERS};
    const struct registers *registers = &search.frame.registers;
    uintptr_t sp = registers->value[REGISTER_SP], top = UINTPTR_MAX, word;
    for (size_t i = 0; i < PRESERVED_COUNT; i++) {
        uintptr_t value = registers->value[numbers[i]];
        if (registers_know(registers, numbers[i]) && value >= sp + SMALL_FRAME_WORDS * WORD &&
            value - sp < LARGEST_FRAME_BYTES && value % WORD == 0 && value < top)
            top = value;
    }
    /* A stack that was realigned shows that the register is no mere pointer to a caller's array.
     * Then the stale calls among the saved registers cast no doubt. */
    bool realigned = sp % LEAST_REALIGNMENT == 0;
    search.doubt = false;
    for (size_t i = 0; top != UINTPTR_MAX && i < SMALL_FRAME_WORDS && !search.doubt; i++) {
        uintptr_t slot = top + i * WORD;
        if (peek_word(&search.unwinder->peeker, slot, &word) && may_be_code(word, slot) &&
            accept(&search, slot, false, caller))
            return true;
        search.doubt &= !realigned;
    }
    return false;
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
    uintptr_t function = frame->rule.function, pc = frame->registers.value[REGISTER_PC];
    size_t size = framed && !realigned
                      ? code_frame_size(peeker, function, pc, saved_size(&frame->rule.row))
                      : 0;
    bool exact = size && !code_frame_varies(peeker, function, pc);
    uintptr_t first = round_up(frame->registers.value[REGISTER_SP] + size, WORD), word;
    unsigned most_loads = peeker->loads + (framed ? MOST_LOADS_IF_BLOCKED : MOST_LOADS);
    for (uintptr_t slot = first; slot < first + MOST_WORDS * WORD; slot += WORD) {
        if (peeker->loads > most_loads || !peek_word(peeker, slot, &word))
            break;
        if (!framed && slot == first + SMALL_FRAME_WORDS * WORD &&
            accept_above_saved_top(search, caller))
            return true;
        if (!may_be_code(word, slot))
            continue;
        if (realigned ? accept_realigned(&search, frame, slot, caller)
                      : accept(&search, slot, exact && slot == first, caller))
            return true;
    }
    return false;
}
