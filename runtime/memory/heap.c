#include "memory/heap.h"

#include "record/store.h"
#include "record/totals.h"

#include <string.h>

#define FIRST_COUNTERS PAGE_BYTES
#define COUNTERS_PER_BLOCK 64
#define LOOKING_SHARE 500

struct block {
    struct sfp_holder *holder; /* in an unused one, the next unused */
    struct sfp_holding holding;
    uint64_t peaks; /* how many there had been before it */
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
    if (block->holding.touched_bytes == block->holding.bytes)
        return;
    int64_t more =
        (int64_t)(resident_bytes(address, block->holding.bytes) - block->holding.touched_bytes);
    if (more <= 0)
        return;
    struct sfp_holder *holder = remember_peak(block->holder);
    block->holding.touched_bytes += more;
    holder->now.touched_bytes += more;
    holder->at_peak.touched_bytes += was_live_at_peak(block) ? more : 0;
}

static uint64_t remove_block(const void *address, bool still_there)
{
    struct block *block = index_remove(&heap.blocks, (uintptr_t)address);
    if (!block)
        return 0;
    if (still_there && was_live_at_peak(block))
        look_at((uintptr_t)address, block);
    struct sfp_holder *holder = remember_peak(block->holder);
    holder->now.bytes -= block->holding.bytes;
    holder->now.touched_bytes -= block->holding.touched_bytes;
    heap.live_bytes -= block->holding.bytes;
    count(heap_filter, address, -1);
    give_back(block);
    return block->holding.bytes;
}

static bool add_block(const void *address, struct sfp_holding holding, node_id node)
{
    remove_block(address, false); /* an allocator's own functions may have freed it unseen */
    struct sfp_holder *holder = find_holder(node);
    struct block *block =
        holder && index_make_room(&heap.blocks) && make_room_in_filter() ? take_block() : NULL;
    if (!block)
        return false;
    *block = (struct block){remember_peak(holder), holding, heap.peak->peaks};
    index_add(&heap.blocks, (uintptr_t)address, block);
    count(heap_filter, address, 1);
    holder->now.bytes += holding.bytes;
    holder->now.touched_bytes += holding.touched_bytes;
    heap.live_bytes += holding.bytes;
    if (heap.live_bytes > heap.peak->peak_bytes) {
        heap.peak->peak_bytes = heap.live_bytes;
        heap.peak->peak_ns = totals_age_ns();
        STORE(heap.peak->peaks, heap.peak->peaks + 1);
    }
    return true;
}

void heap_add(const void *block, uint64_t bytes, bool sampled, node_id node)
{
    lock(&heap.lock);
    /* Small blocks share their pages, so they count as touched. */
    if (!add_block(block, (struct sfp_holding){bytes, sampled ? bytes : 0}, node))
        store_note_gap(SFP_GAP_HEAP);
    unlock(&heap.lock);
}

uint64_t heap_remove(const void *block, node_id *node)
{
    lock(&heap.lock);
    const struct block *followed = index_find(&heap.blocks, (uintptr_t)block);
    *node = followed ? (node_id)followed->holder->node : 0;
    uint64_t bytes = remove_block(block, true);
    unlock(&heap.lock);
    return bytes;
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
