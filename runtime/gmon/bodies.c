#include "gmon/bodies.h"

#include "base/sys.h"
#include "unwind/fde.h"

/* A body that finds no slot keeps its own address. */
#define SLOTS 512
#define MOST_PROBES 16

static struct {
    uintptr_t body;
    uintptr_t opener;
} noted[SLOTS] LARGE;

static struct {
    size_t count;
    struct {
        struct span code;
        uintptr_t opener;
    } items[SLOTS];
} measured LARGE;

void bodies_note(uintptr_t body, uintptr_t opener)
{
    for (size_t probe = 0; probe < MOST_PROBES; probe++) {
        size_t slot = (scramble(body) + probe) % SLOTS;
        uintptr_t held = LOAD(noted[slot].body);
        if (!held && __atomic_compare_exchange_n(&noted[slot].body, &held, body, false,
                                                 __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {
            STORE(noted[slot].opener, opener);
            return;
        }
        if (held == body)
            return;
    }
}

void bodies_measure(const struct placement *program)
{
    static LARGE struct peeker peeker;
    peeker.tables = program->tables;
    measured.count = 0;
    for (size_t slot = 0; slot < SLOTS && program->unwind_table; slot++) {
        uintptr_t opener = LOAD(noted[slot].opener);
        uintptr_t body = LOAD(noted[slot].body);
        struct fde fde;
        if (span_holds(program->code, opener) && span_holds(program->code, body) &&
            fde_find(&peeker, program->unwind_table, body, &fde)) {
            measured.items[measured.count].code = fde.code;
            measured.items[measured.count++].opener = opener;
        }
    }
}

static uintptr_t opener_of(uintptr_t address)
{
    for (size_t i = 0; i < measured.count; i++)
        if (span_holds(measured.items[i].code, address))
            return measured.items[i].opener;
    return 0;
}

uintptr_t bodies_leave(uintptr_t address)
{
    /* Regions nest, though no deeper than there are bodies. */
    for (size_t depth = 0; depth < measured.count; depth++) {
        uintptr_t opener = opener_of(address);
        if (!opener)
            break;
        address = opener;
    }
    return address;
}
