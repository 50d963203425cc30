#include "symbols/loops.h"

#include "symbols/accesses.h"

static bool jumps_back(const struct disassembly *disassembly, const struct step *step)
{
    return step->operation == OPERATION_JUMP && !step_leaves(disassembly, step) &&
           step->target.address <= step->address;
}

/* Follows the value that one register holds at the top of a loop through an iteration. */
static enum chain follow_register(const struct step *first, const struct step *last,
                                  uint32_t origin)
{
    uint32_t derived = origin; /* the registers that hold something made from it */
    uint32_t computed = 0;     /* of those, by arithmetic */
    bool only_added = true;
    for (const struct step *step = first; step <= last; step++) {
        uint32_t used = step->reads & derived;
        bool arithmetic = step->operation == OPERATION_SCALAR;
        bool stores = step->writes == 0;
        if ((arithmetic && (used & ~step->addends)) || (stores && used))
            only_added = false;
        bool result = used && (arithmetic || (used & computed));
        derived = used ? derived | step->writes : derived & ~step->writes;
        computed = result ? computed | step->writes : computed & ~step->writes;
    }
    if (!(computed & origin))
        return CHAIN_NONE;
    return only_added ? CHAIN_SUM : CHAIN_RECURRENCE;
}

static enum chain find_chain(const struct step *first, const struct step *last)
{
    enum chain worst = CHAIN_NONE;
    for (uint32_t origin = 1; origin != 0; origin <<= 1) {
        enum chain chain = follow_register(first, last, origin);
        worst = chain > worst ? chain : worst;
    }
    return worst;
}

/* Counts the instructions from `first` to `last`, unless they hold a return or a whole loop. */
static bool measure_loop(const struct disassembly *disassembly, const struct step *first,
                         const struct step *last, struct loop *loop)
{
    *loop = (struct loop){.start = first->address};
    for (const struct step *step = first; step <= last; step++) {
        if (step->operation == OPERATION_RETURN ||
            (step < last && jumps_back(disassembly, step) && step->target.address > first->address))
            return false;
        loop->instructions++;
        loop->scalar += step->operation == OPERATION_SCALAR;
        loop->packed += step->operation == OPERATION_PACKED;
        loop->streams += step->streams;
        loop->branches += step < last && step->operation == OPERATION_JUMP;
        loop->truncations += step->operation == OPERATION_TRUNCATE;
        loop->narrowings += step->operation == OPERATION_NARROW;
        loop->calls += step->operation == OPERATION_CALL;
        loop->conversions +=
            step->operation == OPERATION_WIDEN || step->operation == OPERATION_NARROW;
    }
    loop->chain = find_chain(first, last);
    loop->walk = find_walk(first, last);
    return true;
}

const struct step *loop_around(const struct disassembly *disassembly, const struct step *step,
                               struct loop *loop)
{
    const struct step *end = disassembly->steps.items + disassembly->steps.count;
    for (const struct step *last = step; last < end; last++) {
        if (!jumps_back(disassembly, last) || last->target.address > step->address)
            continue;
        const struct step *first = step_at(disassembly, last->target.address);
        if (first && measure_loop(disassembly, first, last, loop))
            return last;
        break;
    }
    *loop = (struct loop){0};
    return NULL;
}
