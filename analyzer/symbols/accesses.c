#include "symbols/accesses.h"

/* How far from a sampled instruction a store may be what held it up, in instructions. */
enum { STORE_REACH = 8 };
enum { STACK_POINTER = 8, CACHE_LINE = 64 };

/* How a value changes from one iteration to the next. */
struct motion {
    /* LISTED is a pointer that each iteration takes from a table. BY_ROWS adds an index to it. */
    enum { UNKNOWN, STEADY, LISTED, BY_ROWS } kind;
    /* If STEADY. It has no base, and its index does not change in the loop. */
    struct formula change;
};

static uint32_t bit(uint8_t number)
{
    return UINT32_C(1) << number;
}

static bool is_still(struct motion motion)
{
    return motion.kind == STEADY && motion.change.index == NO_REGISTER && motion.change.offset == 0;
}

/* That of `one` + `times` * `other`. */
static struct motion add_motions(struct motion one, struct motion other, int32_t times)
{
    if (one.kind != STEADY || other.kind != STEADY)
        return (struct motion){.kind = UNKNOWN};
    struct formula *sum = &one.change;
    if ((sum->index && other.change.index && sum->index != other.change.index) ||
        __builtin_add_overflow(sum->scale, (int64_t)times * other.change.scale, &sum->scale) ||
        __builtin_add_overflow(sum->offset, (int64_t)times * other.change.offset, &sum->offset))
        return (struct motion){.kind = UNKNOWN};
    sum->index = sum->scale == 0 ? NO_REGISTER : sum->index ? sum->index : other.change.index;
    return one;
}

static struct motion motion_of(const struct motion *motions, struct formula formula)
{
    struct motion base = motions[formula.base], index = motions[formula.index];
    if (formula.index == NO_REGISTER)
        return base;
    if ((base.kind >= LISTED && is_still(index)) ||
        (index.kind >= LISTED && formula.scale == 1 && formula.base && is_still(base)))
        return (struct motion){.kind = BY_ROWS};
    return add_motions(base, index, formula.scale);
}

/* A register is steady if the loop only adds amounts to it that do not change. */
static void find_counters(const struct step *first, const struct step *last, uint32_t changed,
                          struct motion *motions)
{
    for (unsigned number = 0; number <= GENERAL_REGISTERS; number++)
        motions[number] = (struct motion){.kind = STEADY};
    for (const struct step *step = first; step <= last; step++) {
        struct formula value = step->integers.value;
        struct motion added = {STEADY,
                               {0, value.index, value.index ? value.scale : 0, value.offset}};
        for (unsigned number = 1; number <= GENERAL_REGISTERS; number++) {
            if (!(step->integers.changes & bit((uint8_t)number)))
                continue;
            bool counts = step->integers.effect == EFFECT_SET && value.base == number &&
                          !(changed & bit(value.index));
            motions[number] = counts ? add_motions(motions[number], added, 1) : (struct motion){0};
        }
    }
}

static struct motion motion_of_result(const struct integers *integers, const struct motion *motions,
                                      uint32_t changed)
{
    struct formula value = integers->value;
    if (integers->effect == EFFECT_SET)
        return motion_of(motions, value);
    if (integers->effect == EFFECT_LOAD && integers->bytes > 0) {
        struct motion source = motion_of(motions, integers->address);
        if (source.kind == STEADY)
            return (struct motion){.kind = is_still(source) ? STEADY : LISTED};
    }
    struct motion factor = motions[value.base];
    if (integers->effect == EFFECT_MULTIPLY && !(changed & bit(value.index)) &&
        factor.kind == STEADY && factor.change.index == NO_REGISTER && !is_still(factor))
        return (struct motion){STEADY, {.index = value.index, .scale = factor.change.offset}};
    return (struct motion){.kind = UNKNOWN};
}

/* A stride that only the registers can tell may be the widest. 0 is for one that cannot be wide. */
static int64_t rank_of(struct motion motion)
{
    if (motion.kind == BY_ROWS)
        return INT64_MAX;
    int64_t stride = motion.change.index ? INT64_MAX - 1 : llabs(motion.change.offset);
    return motion.kind == STEADY && stride >= CACHE_LINE ? stride : 0;
}

/* The loop ends when the last comparison finds its operands equal, or else when the last register
 * that it sets is 0. */
static bool find_count(const struct step *first, const struct step *last,
                       const struct motion *counters, struct walk *walk)
{
    for (const struct step *step = last; step-- > first;) {
        const struct integers *integers = &step->integers;
        if (integers->effect != EFFECT_COMPARE &&
            (integers->effect != EFFECT_SET || step + 1 < last))
            continue;
        walk->distance = integers->effect == EFFECT_COMPARE
                             ? integers->value
                             : (struct formula){.base = integers->result};
        struct motion pace = motion_of(counters, walk->distance);
        walk->pace = pace.change;
        if (pace.kind == STEADY && !is_still(pace))
            return true;
    }
    return false;
}

struct walk find_walk(const struct step *first, const struct step *last)
{
    uint32_t changed = 0;
    for (const struct step *step = first; step <= last; step++)
        changed |= step->integers.changes;
    struct motion counters[GENERAL_REGISTERS + 1], motions[GENERAL_REGISTERS + 1];
    find_counters(first, last, changed, counters);
    memcpy(motions, counters, sizeof motions);

    struct walk walk = {0};
    int64_t widest = 0;
    for (const struct step *step = first; step <= last; step++) {
        if (step->operation == OPERATION_CALL)
            return (struct walk){0};
        const struct integers *integers = &step->integers;
        struct motion motion = motion_of(motions, integers->address);
        int64_t rank = integers->bytes > 0 ? rank_of(motion) : 0;
        if (rank > widest) {
            widest = rank;
            walk = (struct walk){.by_rows = motion.kind == BY_ROWS, .stride = motion.change};
        }
        if (rank > 0 && rank == widest) {
            walk.accesses++;
            walk.bytes += integers->bytes;
        }
        struct motion result = motion_of_result(integers, motions, changed);
        for (unsigned number = 1; number <= GENERAL_REGISTERS; number++)
            if (integers->changes & bit((uint8_t)number) && counters[number].kind != STEADY)
                motions[number] = number == integers->result ? result : (struct motion){0};
    }
    return widest > 0 && find_count(first, last, counters, &walk) ? walk : (struct walk){0};
}

static bool changes_flow(const struct step *step)
{
    return step->operation == OPERATION_CALL || step->operation == OPERATION_JUMP ||
           step->operation == OPERATION_RETURN;
}

static bool stores_without(const struct step *step, uint32_t changed)
{
    struct formula address = step->integers.address;
    return step->integers.stores && address.base != NO_REGISTER && address.base != STACK_POINTER &&
           !(changed & (bit(address.base) | bit(address.index)));
}

struct formula store_beside(const struct step *first, const struct step *last,
                            const struct step *step)
{
    uint32_t changed = 0;
    for (const struct step *at = step;
         at-- > first && step - at <= STORE_REACH && !changes_flow(at);) {
        changed |= at->integers.changes;
        if (stores_without(at, changed))
            return at->integers.address;
    }
    changed = 0;
    for (const struct step *at = step; at <= last && at - step < STORE_REACH && !changes_flow(at);
         at++) {
        if (stores_without(at, changed))
            return at->integers.address;
        changed |= at->integers.changes;
    }
    return (struct formula){0};
}
