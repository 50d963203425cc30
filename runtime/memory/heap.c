#include "memory/heap.h"

#include "record/store.h"
#include "record/totals.h"

#include <string.h>

#define FIRST_COUNTERS PAGE_BYTES
#define COUNTERS_PER_BLOCK 64
#define LOOKING_SHARE 500
/* A larger block takes so long to fill that the usual cost of following it does not show. */
#define MOST_PARKED_BYTES ((uint64_t)16 << 20)
#define MOST_PARKED_BLOCKS 1024

struct block {
    struct sfp_holder *holder; /* in an unused one, the next unused */
    struct sfp_holding holding;
    uint64_t peaks; /* how many there had been before it */
    bool sampled;
    /* Once it has been parked. It is then either empty or wholly touched, and its parker changes it
     * without the lock. */
    const struct parked_blocks *parker;
    const void *address;
    uint64_t room; /* the bytes that it had */
};

/* A mask of 0, and its one counter. */
static uint64_t no_filter[2];

struct heap_filter *heap_filter = (struct heap_filter *)no_filter;

static struct {
    struct lock lock;
    struct sfp_heap *peak;
    uint64_t live_bytes;
    struct index blocks;  /* by address */
    struct index holders; /* by node */
    struct slots holder_slots;
    struct block *unused;
    int64_t next_look_ns;
} heap;

void heap_start(void)
{
    memset(&heap, 0, sizeof heap);
    heap_filter = (struct heap_filter *)no_filter;
}

/* A counter that has filled stays full. */
static void count(struct heap_filter *filter, const void *block, int step)
{
    for (unsigned which = 0; which < 2; which++) {
        uint8_t *counter = heap_counter(filter, block, which);
        *counter += *counter < UINT8_MAX ? step : 0;
    }
}

static bool make_room_in_filter(void)
{
    size_t size = heap_filter->mask + 1;
    if (size >= (heap.blocks.count + 1) * COUNTERS_PER_BLOCK)
        return true;
    size = larger(4 * (int64_t)size, FIRST_COUNTERS);
    struct heap_filter *filter = pages_new(sizeof *filter + size);
    if (!filter)
        return false;
    filter->mask = size - 1;
    for (size_t i = 0; i < heap.blocks.size; i++)
        if (heap.blocks.entries[i].key)
            count(filter, (void *)heap.blocks.entries[i].key, 1);
    STORE(heap_filter, filter);
    return true;
}

static void give_back(struct block *block)
{
    STORE(block->parker, NULL);
    block->holder = (struct sfp_holder *)heap.unused;
    heap.unused = block;
}

static struct block *take_block(void)
{
    struct block *page = heap.unused ? NULL : pages_new(PAGE_BYTES);
    for (size_t i = 0; page && i < PAGE_BYTES / sizeof *page; i++)
        give_back(&page[i]);
    struct block *block = heap.unused;
    if (block)
        heap.unused = (struct block *)block->holder;
    return block;
}

static struct sfp_holder *find_holder(node_id node)
{
    if (!heap.peak && (heap.peak = store_reserve(0, sizeof *heap.peak)))
        store_publish(heap.peak, SFP_CHUNK_HEAP);
    struct sfp_holder *holder = index_find(&heap.holders, node);
    if (holder || !node || !heap.peak || !index_make_room(&heap.holders))
        return holder;
    holder = slots_take(&heap.holder_slots, SFP_CHUNK_HOLDERS, 0, sizeof *holder);
    if (holder) {
        holder->node = node;
        index_add(&heap.holders, node, holder);
    }
    return holder;
}

/* Before any change to what it holds now. */
static struct sfp_holder *remember_peak(struct sfp_holder *holder)
{
    if (holder->peaks != heap.peak->peaks) {
        holder->at_peak = holder->now;
        STORE(holder->peaks, heap.peak->peaks);
    }
    return holder;
}

static bool was_live_at_peak(const struct block *block)
{
    return block->peaks < heap.peak->peaks;
}

static uint64_t resident_bytes(uintptr_t start, uint64_t size)
{
    static LARGE uint8_t pages[PAGE_BYTES];
    uintptr_t end = start + size;
    uint64_t found = 0;
    for (uintptr_t at = start & ~(PAGE_BYTES - 1); at < end;) {
        size_t length = smaller((int64_t)(end - at), sizeof pages * PAGE_BYTES);
        if (SYS(mincore, at, length, pages) < 0)
            break;
        for (size_t i = 0; i * PAGE_BYTES < length; i++, at += PAGE_BYTES)
            if (pages[i] & 1)
                found += smaller((int64_t)(at + PAGE_BYTES), (int64_t)end) -
                         larger((int64_t)at, (int64_t)start);
    }
    return found;
}

static void look_at(uintptr_t address, struct block *block)
{
    if (block->parker || block->holding.touched_bytes == block->holding.bytes)
        return;
    int64_t more =
        (int64_t)(resident_bytes(address, block->holding.bytes) - block->holding.touched_bytes);
    if (more <= 0)
        return;
    struct sfp_holder *holder = remember_peak(block->holder);
    block->holding.touched_bytes += more;
    ADD(holder->now.touched_bytes, more);
    holder->at_peak.touched_bytes += was_live_at_peak(block) ? more : 0;
}

/* These two leave `live_bytes` and the holder's figures for the peak to their callers. */
static void fill(struct block *block, struct sfp_holder *holder, struct sfp_holding holding)
{
    block->holder = holder;
    block->holding = holding;
    block->peaks = heap.peak->peaks;
    ADD(holder->now.bytes, holding.bytes);
    ADD(holder->now.touched_bytes, holding.touched_bytes);
}

static struct freed empty(struct block *block)
{
    struct sfp_holding holding = block->holding;
    block->holding = (struct sfp_holding){0};
    ADD(block->holder->now.bytes, -holding.bytes);
    ADD(block->holder->now.touched_bytes, -holding.touched_bytes);
    return (struct freed){holding.bytes, (node_id)block->holder->node};
}

static struct freed release(struct block *block)
{
    remember_peak(block->holder);
    struct freed freed = empty(block);
    ADD(heap.live_bytes, -freed.bytes);
    return freed;
}

static void drop(const void *address)
{
    give_back(index_remove(&heap.blocks, (uintptr_t)address));
    count(heap_filter, address, -1);
}

static struct sfp_holder *add_block(const void *address, uint64_t bytes, bool sampled, node_id node)
{
    /* It is parked, or an allocator's own functions have freed it unseen. */
    struct block *block = index_find(&heap.blocks, (uintptr_t)address);
    if (block) {
        release(block);
        drop(address);
    }
    struct sfp_holder *holder = find_holder(node);
    block = holder && index_make_room(&heap.blocks) && make_room_in_filter() ? take_block() : NULL;
    if (!block)
        return NULL;
    block->sampled = sampled;
    /* Small blocks share their pages, so they count as touched. */
    fill(block, remember_peak(holder), (struct sfp_holding){bytes, sampled ? bytes : 0});
    index_add(&heap.blocks, (uintptr_t)address, block);
    count(heap_filter, address, 1);
    uint64_t live_bytes = ADD(heap.live_bytes, bytes) + bytes;
    if (live_bytes > heap.peak->peak_bytes) {
        heap.peak->peak_bytes = live_bytes;
        heap.peak->peak_ns = totals_age_ns();
        STORE(heap.peak->peaks, heap.peak->peaks + 1);
    }
    return holder;
}

struct sfp_holder *heap_add(const void *address, uint64_t bytes, bool sampled, node_id node)
{
    lock(&heap.lock);
    struct sfp_holder *holder = add_block(address, bytes, sampled, node);
    if (!holder)
        store_note_gap(SFP_GAP_HEAP);
    unlock(&heap.lock);
    return holder;
}

/* Another thread may have been given the address since, and its record may now be another's. */
static struct block *find_parked(const struct parked_blocks *parked, const void *address)
{
    struct block *block = index_find(&parked->index, (uintptr_t)address);
    return block && LOAD(block->parker) == parked && block->address == address ? block : NULL;
}

static void unpark_all(struct parked_blocks *parked)
{
    for (size_t i = 0; i < parked->index.size; i++) {
        const void *address = (const void *)parked->index.entries[i].key;
        struct block *block = address ? find_parked(parked, address) : NULL;
        if (block && block->holding.bytes)
            block->parker = NULL;
        else if (block)
            drop(address);
    }
    index_free(&parked->index);
}

static bool park(struct parked_blocks *parked, const void *address, struct block *block,
                 uint64_t bytes)
{
    index_remove(&parked->index, (uintptr_t)address);
    if (parked->index.count == MOST_PARKED_BLOCKS)
        unpark_all(parked);
    if (!index_make_room(&parked->index))
        return false;
    index_add(&parked->index, (uintptr_t)address, block);
    block->room = block->parker && block->room > bytes ? block->room : bytes;
    block->address = address;
    STORE(block->parker, parked);
    return true;
}

struct freed heap_remove(const void *address, struct parked_blocks *parked)
{
    struct freed freed = {0};
    lock(&heap.lock);
    struct block *block = index_find(&heap.blocks, (uintptr_t)address);
    if (block) {
        uint64_t bytes = block->holding.bytes;
        bool may_park = parked && bytes && bytes <= MOST_PARKED_BYTES && !block->sampled;
        if (may_park || was_live_at_peak(block))
            look_at((uintptr_t)address, block);
        may_park = may_park && block->holding.touched_bytes == bytes;
        freed = release(block);
        if (!may_park || !park(parked, address, block, bytes))
            drop(address);
    }
    unlock(&heap.lock);
    return freed;
}

static bool has_seen_peak(const struct sfp_holder *holder)
{
    return LOAD(holder->peaks) == LOAD(heap.peak->peaks);
}

bool heap_add_parked(struct parked_blocks *parked, const void *address, uint64_t bytes,
                     struct sfp_holder *holder)
{
    struct block *block = find_parked(parked, address);
    if (!block || block->holding.bytes || bytes > block->room || !has_seen_peak(holder))
        return false;
    uint64_t live_bytes = LOAD(heap.live_bytes);
    do {
        if (live_bytes + bytes > LOAD(heap.peak->peak_bytes))
            return false;
    } while (!__atomic_compare_exchange_n(&heap.live_bytes, &live_bytes, live_bytes + bytes, false,
                                          __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST));
    fill(block, holder, (struct sfp_holding){bytes, bytes});
    return true;
}

struct freed heap_remove_parked(struct parked_blocks *parked, const void *address)
{
    struct block *block = find_parked(parked, address);
    if (!block || !has_seen_peak(block->holder))
        return (struct freed){0};
    struct freed freed = empty(block);
    ADD(heap.live_bytes, -freed.bytes);
    return freed;
}

void heap_look_at_pages(bool now)
{
    int64_t start_ns = totals_age_ns();
    if (!now && start_ns < heap.next_look_ns)
        return;
    lock(&heap.lock);
    for (size_t i = 0; i < heap.blocks.size; i++)
        if (heap.blocks.entries[i].key)
            look_at(heap.blocks.entries[i].key, heap.blocks.entries[i].item);
    unlock(&heap.lock);
    heap.next_look_ns = start_ns + LOOKING_SHARE * (totals_age_ns() - start_ns);
}
