#include "record/snapshots.h"

#include "record/modules.h"
#include "record/store.h"
#include "record/totals.h"

/* Short threads and processes, of which there may be thousands, get no chunk. */
enum { SKIPPED = 16, SLOTS = 64 };

static int64_t without_data(uintptr_t value)
{
    const int64_t addresses = INT64_C(1) << 47;
    return (int64_t)value < addresses && (int64_t)value > INT32_MIN ? (int64_t)value : 0;
}

void snapshots_offer(struct snapshots *snapshots, uint32_t owner, const ucontext_t *context)
{
    if (++snapshots->offered == SKIPPED) {
        snapshots->slots = store_reserve(owner, SLOTS * sizeof *snapshots->slots);
        if (snapshots->slots)
            store_publish(snapshots->slots, SFP_CHUNK_SNAPSHOTS);
    }
    if (!snapshots->slots)
        return;
    /* Reservoir sampling: each sample so far is as likely as any other to be kept. */
    uint64_t number = snapshots->offered - SKIPPED;
    uint64_t place = number < SLOTS ? number : scramble(number) % (number + 1);
    if (place >= SLOTS)
        return;
    struct registers registers = {0};
    registers_from_context(&registers, context);
    uintptr_t pc = registers.value[REGISTER_PC];
    const struct module *module = module_known_at(pc);
    struct sfp_snapshot *slot = &snapshots->slots[place];
    STORE(slot->address, 0);
    if (!module)
        return;
    slot->age_ns = totals_age_ns();
    for (unsigned i = 0; i < REGISTER_PC; i++)
        STORE(slot->registers[i], without_data(registers.value[i]));
    STORE(slot->address, SFP_ADDRESS(module->number, pc - module->placement.bias));
}
