#include "record/arcs.h"

#include "record/modules.h"
#include "record/store.h"

#include <sys/mman.h>

#define FIRST_SLOTS 1024
#define SLOTS_PER_ARC 4 /* at least: most arcs are then in their first slot */

_Static_assert(offsetof(struct arc_table, mask) == ARCS_TABLE_MASK &&
                   offsetof(struct arc_table, slots) == ARCS_TABLE_SLOTS &&
                   offsetof(struct sfp_arc, from) == ARC_FROM &&
                   offsetof(struct sfp_arc, to) == ARC_TO &&
                   offsetof(struct sfp_arc, count) == ARC_COUNT,
               "the hook has these offsets");

static const uint64_t no_table[2];

int arcs_diversions = ARCS_UNSTARTED;
THREAD_LOCAL const struct arc_table *arcs_table = (const struct arc_table *)no_table;

void arcs_use(const struct arcs *arcs)
{
    arcs_table = arcs && arcs->table ? arcs->table : (const struct arc_table *)no_table;
}

/* The index of the slot to try at the given step of a search. */
static size_t slot_index(const struct arc_table *table, uint64_t from, uint64_t to, size_t step)
{
    uint64_t hash = (from * ARCS_HASH_FROM + to) * ARCS_HASH_MIX >> ARCS_HASH_SHIFT;
    return ((hash + step * sizeof *table->slots) & table->mask) / sizeof *table->slots;
}

static bool is_permanent(uintptr_t return_address)
{
    const struct module *module = module_known_at(return_address - 1);
    return module && module->placement.permanent;
}

bool arcs_count_known(uintptr_t from, uintptr_t to)
{
    if (!is_permanent(from) || !is_permanent(to))
        return false;
    const struct arc_table *table = arcs_table;
    struct sfp_arc *arc;
    for (size_t step = 0; (arc = table->slots[slot_index(table, from, to, step)]); step++)
        if (arc->from == from && arc->to == to) {
            ADD(arc->count, 1);
            return true;
        }
    return false;
}

/* The slot that holds an arc like `key`, or the empty one where it belongs. */
static struct sfp_arc **find(struct arc_table *table, const struct sfp_arc *key)
{
    uint64_t to = key->to & ~ARC_RETIRED;
    for (size_t step = 0;; step++) {
        struct sfp_arc **slot = &table->slots[slot_index(table, key->from, to, step)];
        const struct sfp_arc *arc = *slot;
        if (!arc || (arc->from == key->from && (arc->to & ~ARC_RETIRED) == to &&
                     arc->from_module == key->from_module && arc->to_module == key->to_module))
            return slot;
    }
}

static size_t table_bytes(size_t slots)
{
    return sizeof(struct arc_table) + slots * sizeof(struct sfp_arc *);
}

static bool make_room_in_table(struct arcs *arcs)
{
    struct arc_table *old = arcs->table;
    size_t old_slots = old ? old->mask / sizeof *old->slots + 1 : 0;
    if (arcs->count * SLOTS_PER_ARC < old_slots)
        return true;
    size_t slots = old ? 2 * old_slots : FIRST_SLOTS;
    struct arc_table *table = pages_new_uninherited(table_bytes(slots));
    if (!table)
        return false;
    table->mask = (slots - 1) * sizeof *table->slots;
    for (size_t i = 0; i < old_slots; i++)
        if (old->slots[i])
            *find(table, old->slots[i]) = old->slots[i];
    arcs->table = table;
    /* A hook that a signal interrupted may still look at the old one. */
    if (old)
        SYS(madvise, old, table_bytes(old_slots), MADV_DONTNEED);
    return true;
}

static bool make_spare_arcs(struct arcs *arcs)
{
    if (arcs->spare_count)
        return true;
    /* The last two stay empty, and keep other threads' data off our cache lines. */
    size_t count = smaller(larger((int64_t)arcs->count / 2, 32), 4096);
    size_t size = (count + 2) * sizeof *arcs->spare;
    arcs->spare = store_reserve(0, size);
    if (arcs->spare)
        store_publish(arcs->spare, SFP_CHUNK_ARCS);
    arcs->spare_count = arcs->spare ? count : 0;
    return arcs->spare;
}

static uint32_t module_number(uintptr_t return_address, bool callee)
{
    /* A search can lose its way while another thread unloads a library. */
    for (int attempt = 0; attempt < 4; attempt++) {
        struct module *module = module_at(return_address - 1);
        if (module) {
            module_note_arc(module, callee);
            return module->number;
        }
    }
    if (callee)
        store_note_gap(SFP_GAP_CALLS);
    return 0;
}

void arcs_add(struct arcs *arcs, uintptr_t from, uintptr_t to, uint64_t count)
{
    struct sfp_arc key = {from, to, 0, module_number(from, false), module_number(to, true)};
    struct sfp_arc *arc = arcs->table ? *find(arcs->table, &key) : NULL;
    if (!arc) {
        if (!make_room_in_table(arcs) || !make_spare_arcs(arcs)) {
            store_note_gap(SFP_GAP_CALLS);
            SET_BITS(arcs_diversions, ARCS_STARVED);
            return;
        }
        arc = arcs->spare++;
        arcs->spare_count--;
        arcs->count++;
        arc->from = from;
        arc->from_module = key.from_module;
        arc->to_module = key.to_module;
        *find(arcs->table, &key) = arc;
    }
    STORE(arc->to, to); /* publishes a new arc, and revives a retired one */
    arc->count += count;
    arcs_use(arcs);
}
