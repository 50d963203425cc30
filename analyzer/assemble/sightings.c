/* Strides and shared cache lines, from the formulas of instructions and snapshots of registers. */
#include "assemble/assembly.h"
#include "recording/snapshots.h"

#include <math.h>

enum {
    LINE_BYTES = 64,
    /* A strided loop uses at most one part in so many of the bytes that it passes. */
    SPARSENESS = 8,
    /* With so many iterations to go, half way through on average, its lines fill a first-level
     * cache before any is used again. */
    LONG_LOOP = 256,
    /* A thread that was seen so often at one address keeps writing to it. */
    REPEATS = 3,
    /* A process with fewer samples has no snapshots. */
    LEAST_SAMPLES = 16,
    MOST_IMAGES = 256, /* of one program: each costs another reading of its file */
};

/* One thread's stores to one address. */
struct writer {
    uint64_t address;
    uint32_t thread;
    uint64_t first_ns;
    uint64_t last_ns;
    index_list instructions; /* one for each snapshot */
};
typedef VEC(struct writer) writers;

static uint64_t evaluate(struct formula formula, const struct snapshot *snapshot)
{
    const int64_t *registers = snapshot->stored.registers;
    uint64_t base = formula.base ? (uint64_t)registers[formula.base - 1] : 0;
    uint64_t index = formula.index ? (uint64_t)registers[formula.index - 1] : 0;
    return base + index * (uint64_t)(int64_t)formula.scale + (uint64_t)(int64_t)formula.offset;
}

/* The size of a difference. Only its low half counts, since it may be one of 32-bit integers. */
static double magnitude(struct formula formula, const struct snapshot *snapshot)
{
    return fabs((double)(int32_t)evaluate(formula, snapshot));
}

static void note_stride(struct code *code, const struct snapshot *snapshot)
{
    const struct walk *walk = &code->loop.walk;
    double stride = magnitude(walk->stride, snapshot);
    double pace = magnitude(walk->pace, snapshot);
    if (walk->accesses == 0 || pace == 0 ||
        magnitude(walk->distance, snapshot) < LONG_LOOP * pace ||
        !(walk->by_rows || stride >= fmax(LINE_BYTES, (double)SPARSENESS * walk->bytes)))
        return;
    code->sightings.strided++;
    code->sightings.stride_bytes = (uint64_t)fmax(stride, (double)code->sightings.stride_bytes);
}

static void note_store(writers *list, struct map *index, const struct snapshot *snapshot,
                       uint64_t address, uint32_t instruction)
{
    uint64_t age_ns = snapshot->stored.age_ns;
    uint32_t *slot = map_slot(index, address, snapshot->thread);
    if (*slot >= list->count) {
        *slot = list->count;
        *VEC_PUSH(*list) =
            (struct writer){.address = address, .thread = snapshot->thread, .first_ns = age_ns};
    }
    struct writer *writer = &list->items[*slot];
    writer->first_ns = age_ns < writer->first_ns ? age_ns : writer->first_ns;
    writer->last_ns = age_ns > writer->last_ns ? age_ns : writer->last_ns;
    *VEC_PUSH(writer->instructions) = instruction;
}

static int by_address(const void *left, const void *right)
{
    return COMPARE(((const struct writer *)left)->address, ((const struct writer *)right)->address);
}

/* Whether another of a line's writers was busy beside this one, and none at its own address. */
static bool shares_falsely(const struct writer *writer, const struct writer *first,
                           const struct writer *end)
{
    bool beside = false;
    for (const struct writer *other = first; other < end; other++) {
        if (other->thread == writer->thread)
            continue;
        if (other->address == writer->address)
            return false;
        beside = beside || (other->instructions.count >= REPEATS &&
                            other->first_ns < writer->last_ns && writer->first_ns < other->last_ns);
    }
    return beside && writer->instructions.count >= REPEATS;
}

static void note_sharing(struct profile *profile, writers *list)
{
    VEC_SORT(*list, by_address);
    const struct writer *all = list->items;
    for (uint32_t first = 0, end = 0; first < list->count; first = end) {
        while (end < list->count &&
               all[end].address / LINE_BYTES == all[first].address / LINE_BYTES)
            end++;
        for (uint32_t i = first; i < end; i++)
            if (shares_falsely(&all[i], &all[first], &all[end]))
                VEC_EACH (instruction, all[i].instructions)
                    profile->instructions.items[*instruction].code.sightings.sharing++;
    }
}

void add_sightings(struct assembly *assembly, const struct image *image)
{
    double samples = 0;
    VEC_EACH (sample, assembly->tables.samples)
        samples += sample->metric == METRIC_CPU ? sample->count : 0;
    if (samples < LEAST_SAMPLES)
        return;
    uint32_t *count = map_slot(&assembly->sighted, (uintptr_t)image->program, 0);
    *count = *count == NONE ? 1 : *count + 1;
    if (*count > MOST_IMAGES)
        return;
    snapshots seen = {0};
    snapshots_read(image, &seen);
    writers list = {0};
    struct map index = {0};
    VEC_EACH (snapshot, seen) {
        uint32_t instruction =
            map_get(&assembly->instructions, snapshot->address.module, snapshot->address.offset);
        if (instruction == NONE)
            continue;
        struct code *code = &assembly->profile->instructions.items[instruction].code;
        code->sightings.count++;
        note_stride(code, snapshot);
        if (code->store.base != NO_REGISTER)
            note_store(&list, &index, snapshot, evaluate(code->store, snapshot), instruction);
    }
    note_sharing(assembly->profile, &list);
    VEC_EACH (writer, list)
        VEC_FREE(writer->instructions);
    VEC_FREE(list);
    VEC_FREE(seen);
    map_deinit(&index);
}
