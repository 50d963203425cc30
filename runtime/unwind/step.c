#include "unwind/step.h"

#include "base/sys.h"
#include "unwind/code.h"

/* Samples fall all over a hot loop, which has one rule. So neighbouring addresses
 * share a set of places in the cache, where the newest is first. */
#define NEIGHBOURHOOD 512
#define SET_SIZE 4
/* The length of _start. */
#define ENTRY_BYTES 48

static const struct rule *find_rule(struct unwinder *unwinder, const struct frame *frame,
                                    uintptr_t inside)
{
    size_t first = scramble(frame->address / NEIGHBOURHOOD) % (CACHED_RULES / SET_SIZE) * SET_SIZE;
    struct cached_rule *set = &unwinder->rules[first];
    for (size_t i = 0; i < SET_SIZE; i++)
        if (span_holds(set[i].addresses, frame->address))
            return &set[i].rule;
    for (size_t i = SET_SIZE - 1; i > 0; i--)
        set[i] = set[i - 1];
    const struct placement *placement = &frame->module->placement;
    if (placement->permanent)
        unwinder->peeker.tables = placement->tables;
    struct fde fde;
    bool found = fde_find(&unwinder->peeker, placement->unwind_table, inside, &fde) ||
                 (!placement->is_loader &&
                  fde_find_in_debug_frame(&unwinder->peeker, module_debug_frame(frame->module),
                                          placement->bias, inside, &fde));
    struct span code = rule_find(found ? &fde : NULL, inside, &set->rule);
    uint64_t shift = frame->address - inside;
    set->addresses = (struct span){code.start + shift, code.end + shift};
    return &set->rule;
}

void frame_locate(struct unwinder *unwinder, struct frame *frame)
{
    uintptr_t pc = frame->registers.value[REGISTER_PC], inside = pc - !frame->interrupted;
    const struct module *module = frame->module = module_at(inside);
    if (!module) {
        frame->address = SFP_MARK_UNKNOWN;
        frame->rule = (struct rule){.row.cfa.kind = PLACE_UNKNOWN};
        return;
    }
    frame->address = SFP_ADDRESS(module->number, inside - module->placement.bias);
    frame->rule = *find_rule(unwinder, frame, inside);
    struct place *cfa = &frame->rule.row.cfa;
    /* lld and mold give their stubs no unwind data. */
    if (!frame->rule.function && frame->interrupted && code_is_stub(&unwinder->peeker, pc))
        frame->rule.row = (struct row){
            .cfa = {sizeof pc, 0, PLACE_VALUE, REGISTER_SP},
            .saved[PRESERVED_COUNT - 1] = {-(int)sizeof pc, 0, PLACE_MEMORY, BASE_CFA}};
    if (cfa->kind == PLACE_VALUE && cfa->base == REGISTER_SP && cfa->offset == sizeof pc)
        cfa->offset += code_undeclared_push(&unwinder->peeker, frame->rule.function, pc);
}

static bool evaluate(struct peeker *peeker, const struct registers *registers, uintptr_t cfa,
                     struct place place, uintptr_t *value)
{
    if (place.kind < PLACE_VALUE ||
        (place.base != BASE_CFA && !registers_know(registers, place.base)))
        return false;
    *value = (place.base == BASE_CFA ? cfa : registers->value[place.base]) + place.offset;
    if (place.kind == PLACE_MEMORY && !peek_word(peeker, *value, value))
        return false;
    *value += place.addend;
    return true;
}

enum step frame_step_from(struct unwinder *unwinder, const struct frame *frame, uintptr_t cfa,
                          struct frame *caller)
{
    static const uint8_t numbers[] = {PRESERVED_REGISTERS};
    caller->registers.known = 0;
    registers_set(&caller->registers, REGISTER_SP, cfa);
    for (size_t i = 0; i < PRESERVED_COUNT; i++) {
        struct place place = frame->rule.row.saved[i];
        if (place.kind == PLACE_SAME && numbers[i] != REGISTER_PC)
            place = (struct place){.kind = PLACE_VALUE, .base = numbers[i]};
        uintptr_t value;
        if (evaluate(&unwinder->peeker, &frame->registers, cfa, place, &value))
            registers_set(&caller->registers, numbers[i], value);
    }
    if (!registers_know(&caller->registers, REGISTER_PC))
        return STEP_LOST;
    caller->interrupted = frame->rule.signal_frame;
    frame_locate(unwinder, caller);
    return STEP_TAKEN;
}

enum step frame_step(struct unwinder *unwinder, const struct frame *frame, struct frame *caller)
{
    const struct row *row = &frame->rule.row;
    if (row->saved[PRESERVED_COUNT - 1].kind == PLACE_UNDEFINED)
        return STEP_OUTERMOST;
    /* The loader's entry, which runs libraries' constructors, has no unwind data. */
    if (!frame->rule.function && frame->module && frame->module->placement.is_loader &&
        !frame->interrupted)
        return STEP_OUTERMOST;
    /* Nor has a program's, in an old glibc. */
    if (!frame->rule.function && !frame->interrupted &&
        frame->registers.value[REGISTER_PC] - loaded_program_entry() < ENTRY_BYTES)
        return STEP_OUTERMOST;
    if (row->cfa.kind < PLACE_VALUE)
        return STEP_LOST;
    if (!registers_know(&frame->registers, row->cfa.base))
        return STEP_NEEDS_REGISTER;
    uintptr_t cfa;
    if (!evaluate(&unwinder->peeker, &frame->registers, 0, row->cfa, &cfa))
        return STEP_LOST;
    /* Only a signal changes stacks, and only a leaf can have an empty frame. */
    uintptr_t lowest = frame->registers.value[REGISTER_SP] + !frame->interrupted;
    if (cfa < lowest && !frame->rule.signal_frame)
        return STEP_LOST;
    return frame_step_from(unwinder, frame, cfa, caller);
}

uint64_t function_around(struct unwinder *unwinder, uint64_t address)
{
    const struct module *module = module_numbered(SFP_MODULE_OF(address));
    if (!module)
        return 0;
    struct frame frame = {.interrupted = true};
    registers_set(&frame.registers, REGISTER_PC, SFP_OFFSET_OF(address) + module->placement.bias);
    frame_locate(unwinder, &frame);
    return frame.module == module && frame.rule.function
               ? SFP_ADDRESS(module->number, frame.rule.function - module->placement.bias)
               : 0;
}
