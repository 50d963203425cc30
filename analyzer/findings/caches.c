/* Findings from the addresses that hot loops touch. */
#include "findings/kinds.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define STRIDED_SHARE 0.15
/* Of the memory's bandwidth. */
#define STREAMING_LIMIT 0.6
#define SHARING_SHARE 0.10
enum {
    LEAST_SIGHTINGS = 4,
    /* With more instructions than this for each strided access, a loop has time to hide them. */
    HIDING_INSTRUCTIONS = 25,
};

/* An innermost loop, or the code of a function that is in none. */
struct hot_code {
    const struct instruction *hottest;
    double seconds;
    struct sightings sightings;
};

struct survey {
    struct hot_code *all; /* each at the index of its first instruction */
    uint32_t *of;         /* by instruction */
};

static struct survey survey_code(const struct profile *profile)
{
    struct survey survey = {.all = allocate(profile->instructions.count, sizeof *survey.all),
                            .of = allocate(profile->instructions.count, sizeof *survey.of)};
    struct map index = {0};
    VEC_EACH (instruction, profile->instructions) {
        const struct code *code = &instruction->code;
        uint32_t *slot = code->loop.start
                             ? map_slot(&index, (uintptr_t)instruction->module, code->loop.start)
                             : map_slot(&index, 0, instruction->function);
        if (*slot == NONE)
            *slot = VEC_INDEX(profile->instructions, instruction);
        survey.of[VEC_INDEX(profile->instructions, instruction)] = *slot;
        struct hot_code *hot = &survey.all[*slot];
        if (hot->hottest == NULL || instruction->seconds > hot->hottest->seconds)
            hot->hottest = instruction;
        hot->seconds += instruction->seconds;
        hot->sightings.count += code->sightings.count;
        hot->sightings.strided += code->sightings.strided;
        hot->sightings.sharing += code->sightings.sharing;
        if (code->sightings.stride_bytes > hot->sightings.stride_bytes)
            hot->sightings.stride_bytes = code->sightings.stride_bytes;
    }
    map_deinit(&index);
    return survey;
}

static void survey_deinit(struct survey *survey)
{
    free(survey->all);
    free(survey->of);
}

#define AUTO_SURVEY __attribute__((cleanup(survey_deinit))) struct survey

static bool is_strided(const struct profile *profile, const struct hot_code *hot)
{
    const struct loop *loop = &hot->hottest->code.loop;
    return profile->functions.items[hot->hottest->function].role == ROLE_USER &&
           hot->sightings.strided >= LEAST_SIGHTINGS &&
           3 * hot->sightings.strided >= hot->sightings.count &&
           loop->instructions <= HIDING_INSTRUCTIONS * loop->walk.accesses;
}

static bool is_sharing(const struct profile *profile, const struct hot_code *hot)
{
    return profile->machine.cores != 1 && hot->sightings.sharing >= LEAST_SIGHTINGS &&
           2 * hot->sightings.sharing >= hot->sightings.count;
}

bool *held_by_caches(const struct profile *profile)
{
    AUTO_SURVEY survey = survey_code(profile);
    bool *held = allocate(profile->instructions.count, sizeof *held);
    for (uint32_t i = 0; i < profile->instructions.count; i++) {
        const struct hot_code *hot = &survey.all[survey.of[i]];
        held[i] = is_strided(profile, hot) || is_sharing(profile, hot);
    }
    return held;
}

/* The hottest code that passes a test, or NULL. Adds the time of all that does to `saving`. */
static const struct hot_code *gather(const struct profile *profile, const struct survey *survey,
                                     bool (*test)(const struct profile *, const struct hot_code *),
                                     struct tally *saving)
{
    const struct hot_code *most = NULL;
    for (uint32_t i = 0; i < profile->instructions.count; i++) {
        const struct hot_code *hot = &survey->all[survey->of[i]];
        if (!test(profile, hot))
            continue;
        const struct instruction *instruction = &profile->instructions.items[i];
        tally_add(saving, SAVED_IN_FUNCTION, instruction->function, instruction->seconds);
        most = most == NULL || hot->seconds > most->seconds ? hot : most;
    }
    take_out_faults(profile, saving);
    return most;
}

/* Loops that read memory in order, as fast as it goes. Only the roofline can tell. */
static void add_streaming(struct profile *profile)
{
    AUTO_TALLY saving = {0};
    const struct kernel *most = NULL;
    VEC_EACH (kernel, profile->roofline.kernels) {
        if (!kernel->bound || strcmp(kernel->bound, "memory") != 0 ||
            kernel->of_limit < STREAMING_LIMIT)
            continue;
        most = most ? most : kernel;
        /* The roofline's seconds are those of another run. */
        tally_add(&saving, SAVED_IN_FUNCTION, kernel->function,
                  profile->sum[METRIC_CPU] * kernel->seconds /
                      fmax(profile->roofline.cpu_seconds, kernel->seconds));
    }
    if (most == NULL || !stands_out(profile, tally_total(&saving), STRIDED_SHARE))
        return;
    add_finding(profile, "memory-bound", most->function, &saving,
                "%.0f%% of the CPU time is in loops that wait for memory. That of %s moves data at "
                "%.0f%% of its bandwidth, so vectors will gain little. Pass over the data less "
                "often: fuse loops, work in blocks that fit a cache, or use smaller types.%s",
                cpu_percent(profile, tally_total(&saving)),
                place_name(profile, most->function, NONE), 100 * most->of_limit,
                edit_note(profile, most->function));
}

void find_memory_bound(struct profile *profile)
{
    AUTO_SURVEY survey = survey_code(profile);
    AUTO_TALLY saving = {0};
    const struct hot_code *most = gather(profile, &survey, is_strided, &saving);
    if (most == NULL || !stands_out(profile, tally_total(&saving), STRIDED_SHARE)) {
        add_streaming(profile);
        return;
    }
    uint32_t function = most->hottest->function;
    const char *step = most->hottest->code.loop.walk.by_rows
                           ? "moves to another row"
                           : intern_format(&profile->strings, "steps %" PRIu64 " bytes",
                                           most->sightings.stride_bytes);
    add_finding(
        profile, "memory-bound", function, &saving,
        "%.0f%% of the CPU time is in long loops that fetch a cache line for each value. That "
        "of %s %s in each iteration. Swap the loops so that the innermost runs over the "
        "%s index; if the arrays disagree, as in a transpose, work in blocks.%s",
        cpu_percent(profile, tally_total(&saving)),
        place_name(profile, function, most->hottest->line), step,
        dialect_of(profile, function)->fastest, edit_note(profile, function));
}

void find_false_sharing(struct profile *profile)
{
    AUTO_SURVEY survey = survey_code(profile);
    AUTO_TALLY saving = {0};
    const struct hot_code *most = gather(profile, &survey, is_sharing, &saving);
    if (most == NULL || !stands_out(profile, tally_total(&saving), SHARING_SHARE))
        return;
    uint32_t function = most->hottest->function;
    add_finding(
        profile, "false-sharing", function, &saving,
        "%.0f%% of the CPU time is in code where threads keep writing to different parts of one "
        "cache line, most of it in %s. Let each work in a local variable and store it once, or "
        "put their data 128 bytes apart.%s",
        cpu_percent(profile, tally_total(&saving)),
        place_name(profile, function, most->hottest->line), edit_note(profile, function));
}
