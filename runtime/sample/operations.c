#include "sample/operations.h"

#include "record/store.h"
#include "record/totals.h"
#include "sample/thread.h"

#include <string.h>

/* With more slots, a thread's further peers are not told apart. */
#define MOST_EXCHANGES 8192
#define PEER_BITS 24

static struct {
    struct lock lock;
    struct index index;
    bool finished;
} devices;

void operations_start(void)
{
    memset(&devices, 0, sizeof devices);
}

void operations_finish(void)
{
    STORE(devices.finished, true);
}

struct thread *operations_thread(void)
{
    if (!this_thread) {
        uint64_t mask = signals_block();
        thread_adopt();
        signals_restore(mask);
    }
    return this_thread;
}

uint64_t operations_age_ns(struct thread *thread, int64_t monotonic_ns)
{
    if (!thread->operations.origin_ns)
        thread->operations.origin_ns = clock_ns(CLOCK_MONOTONIC) - totals_age_ns();
    return larger(monotonic_ns - thread->operations.origin_ns, 0);
}

static void fill_exchange(struct sfp_exchange *slot, enum sfp_exchange_kind kind, node_id node,
                          const char *name, int32_t peer)
{
    slot->node = node;
    slot->peer = peer;
    text_format(slot->name, sizeof slot->name, "%s", name);
    STORE(slot->kind, kind);
}

static uint64_t exchange_key(node_id node, unsigned number, int32_t peer)
{
    return (uint64_t)node << 32 | number << PEER_BITS | ((uint32_t)peer & ((1U << PEER_BITS) - 1));
}

struct sfp_exchange *operations_exchange(struct thread *thread, node_id node, unsigned number,
                                         const char *name, int32_t peer)
{
    struct thread_operations *own = &thread->operations;
    struct sfp_exchange *slot = index_find(&own->index, exchange_key(node, number, peer));
    if (!slot && own->index.count >= MOST_EXCHANGES) {
        peer = SFP_NO_PEER;
        slot = index_find(&own->index, exchange_key(node, number, peer));
    }
    if (slot)
        return slot;
    uint64_t mask = signals_block();
    if (index_make_room(&own->index))
        slot = slots_take(&own->exchanges, SFP_CHUNK_EXCHANGES, thread->cpu.owner, sizeof *slot);
    if (slot) {
        fill_exchange(slot, SFP_EXCHANGE_SIZED, node, name, peer);
        index_add(&own->index, exchange_key(node, number, peer), slot);
    } else {
        store_note_gap(SFP_GAP_CALLS);
    }
    signals_restore(mask);
    return slot;
}

void operations_note_unknown_mpi(const char *name)
{
    uint64_t mask = signals_block();
    struct sfp_exchange *slot = store_reserve(0, sizeof *slot);
    if (slot) {
        fill_exchange(slot, SFP_EXCHANGE_UNKNOWN_LIBRARY, 0, name, SFP_NO_PEER);
        store_publish(slot, SFP_CHUNK_EXCHANGES);
    }
    signals_restore(mask);
}

static struct sfp_device *add_device(uint64_t key, const struct sfp_device *wanted,
                                     const char *text)
{
    size_t size = text_length(text) + 1;
    uint64_t mask = signals_block();
    struct sfp_device *record =
        index_make_room(&devices.index) ? store_reserve(0, sizeof *record + size) : NULL;
    if (record) {
        *record = *wanted;
        memcpy(record + 1, text, size);
        store_publish(record, SFP_CHUNK_DEVICE);
        index_add(&devices.index, key, record);
    } else {
        store_note_gap(SFP_GAP_CALLS);
    }
    signals_restore(mask);
    return record;
}

/* Where two records share a key, the later takes the next. */
struct sfp_device *operations_device(enum sfp_device_kind kind, uint32_t device, node_id node,
                                     const char *text)
{
    if (LOAD(devices.finished))
        return NULL;
    uint64_t key = scramble((uint64_t)node << 32 | device << 4 | kind);
    for (const char *at = text; *at; at++)
        key = key * 31 + *at;
    lock(&devices.lock);
    struct sfp_device *record = NULL;
    for (; !key || (record = index_find(&devices.index, key)); key++)
        if (key && record->kind == kind && record->device == device && record->node == node &&
            text_equal((const char *)(record + 1), text))
            break;
    if (!record)
        record = add_device(key, &(struct sfp_device){.kind = kind, .device = device, .node = node},
                            text);
    unlock(&devices.lock);
    return record;
}
