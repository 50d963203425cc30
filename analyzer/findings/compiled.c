/* Findings from the sampled instructions and the flags that made them. */
#include "findings/kinds.h"

#include <string.h>

#define UNOPTIMISED_SHARE 0.20
#define SCALAR_LOOP_SHARE 0.15
#define PROMOTION_SHARE 0.15
#define DENORMAL_SHARE 0.15
#define UNTUNED_SHARE 0.20
/* A loop with less arithmetic is bound by its loads, branches or integers. */
#define ARITHMETIC_SHARE 0.10
/* Of a loop's instructions. */
#define CONVERSION_SHARE 0.08

enum { LEVEL_UNKNOWN = '?' };

/* The character after the last -O: '0' for none, 'f' for -Ofast. GCC always records its flags, and
 * Clang only when asked. */
static char optimisation_level(const char *producer)
{
    if (producer == NULL || !(starts_with(producer, "GNU ") || strstr(producer, "clang")) ||
        strstr(producer, " -") == NULL)
        return LEVEL_UNKNOWN;
    char level = '0';
    for (const char *at = producer; (at = strstr(at, " -O")); at++)
        level = (char)(at[3] == ' ' || at[3] == '\0' ? '1' : at[3]);
    return level;
}

static bool is_unoptimised(const struct instruction *instruction)
{
    char level = optimisation_level(instruction->code.producer);
    return level == '0' || level == 'g';
}

void find_unoptimised(struct profile *profile)
{
    AUTO_TALLY saving = {0};
    VEC_EACH (instruction, profile->instructions)
        if (is_unoptimised(instruction))
            tally_add(&saving, SAVED_IN_FUNCTION, instruction->function, instruction->seconds);
    double time = tally_total(&saving);
    uint32_t hottest = tally_greatest(&saving, NONE).item;
    if (!stands_out(profile, time, UNOPTIMISED_SHARE))
        return;
    struct finding *finding = add_finding(
        profile, "unoptimised", hottest, &saving,
        "%.0f%% of the CPU time is in code compiled without optimisation, most of it in %s. "
        "Compile with -O2 and profile again, since the hot spots will move.",
        cpu_percent(profile, time), place_name(profile, hottest, NONE));
    offer_flags(profile, finding, "-O2", false);
}

static bool in_scalar_loop(const struct instruction *instruction)
{
    const struct loop *loop = &instruction->code.loop;
    return loop->start != 0 && loop->packed == 0 && loop->calls == 0 && loop->scalar > 0 &&
           (loop->streams > 0 || loop->chain == CHAIN_SUM) &&
           loop->scalar >= ARITHMETIC_SHARE * loop->instructions && !is_unoptimised(instruction);
}

/* A loop that computes in double precision what it loads and stores in single. A sum is left out,
 * since it may need the precision. */
static bool in_promoting_loop(const struct instruction *instruction)
{
    const struct loop *loop = &instruction->code.loop;
    return loop->narrowings > 0 && loop->conversions > loop->narrowings && loop->calls == 0 &&
           loop->chain != CHAIN_SUM && loop->scalar + loop->packed > 0 &&
           loop->conversions >= CONVERSION_SHARE * loop->instructions &&
           !is_unoptimised(instruction);
}

typedef bool instruction_test(const struct instruction *instruction);

/* By function, the time of the instructions that pass a test, less that of their page faults. Loops
 * that are `held` by the caches are left out. */
static struct tally sum_computing(const struct profile *profile, instruction_test *test,
                                  const bool *held)
{
    struct tally functions = {0};
    VEC_EACH (instruction, profile->instructions)
        if (test(instruction) && !held[VEC_INDEX(profile->instructions, instruction)] &&
            profile->functions.items[instruction->function].role == ROLE_USER)
            tally_add(&functions, SAVED_IN_FUNCTION, instruction->function, instruction->seconds);
    take_out_faults(profile, &functions);
    return functions;
}

/* The hottest instruction of a function's hottest loop among those that pass a test. */
static const struct instruction *hottest_in(const struct profile *profile, uint32_t function,
                                            instruction_test *test, const bool *held)
{
    AUTO_TALLY loops = {0};
    VEC_EACH (instruction, profile->instructions)
        if (instruction->function == function && test(instruction) &&
            !held[VEC_INDEX(profile->instructions, instruction)])
            tally_add(&loops, 0, (uint32_t)instruction->code.loop.start, instruction->seconds);
    uint32_t start = tally_greatest(&loops, 0).item;
    const struct instruction *hottest = NULL;
    VEC_EACH (instruction, profile->instructions)
        if (instruction->function == function && (uint32_t)instruction->code.loop.start == start &&
            (hottest == NULL || instruction->seconds > hottest->seconds))
            hottest = instruction;
    return hottest;
}

struct remedy {
    const char *text;
    const char *flags; /* that try it, or NULL if it takes an edit */
};

static struct remedy vector_remedy(struct profile *profile, const struct instruction *hottest)
{
    const struct code *code = &hottest->code;
    const struct dialect *dialect = dialect_of(profile, hottest->function);
    const struct flags *flags = flags_of(profile, hottest->function);
    char level = optimisation_level(code->producer);
    bool fast_math = level == 'f' || (code->producer && strstr(code->producer, "-ffast-math"));
    if (code->loop.chain == CHAIN_RECURRENCE)
        return (struct remedy){"Each iteration needs the result of the last, so no flag will "
                               "vectorise it: work on several traces at once, with the loop over "
                               "traces innermost",
                               NULL};
    if (code->loop.branches > 0 || code->loop.truncations > 0)
        return (struct remedy){"It branches or indexes by its data, so flags alone seldom help: "
                               "move the tests out of the loop, and work the indices out in a "
                               "loop of their own",
                               NULL};
    if (code->loop.chain == CHAIN_SUM && !fast_math)
        return (struct remedy){intern_format(&profile->strings,
                                             "It adds up a sum, whose order the compiler may not "
                                             "change: try %s, or %s, and check the rounding",
                                             flags->reordering, dialect->reduction),
                               flags->reordering};
    if (level != '3' && level != 'f')
        return (struct remedy){intern_format(&profile->strings, "Try %s", flags->vectors),
                               flags->vectors};
    return (struct remedy){.text =
                               intern_format(&profile->strings,
                                             "If its iterations are independent, say so with %s",
                                             dialect->independent)};
}

static void add_scalar_loop(struct profile *profile, const struct instruction *hottest, double time)
{
    const struct code *code = &hottest->code;
    const char *remark =
        code->remark ? intern_format(&profile->strings, " (the compiler says: %s)", code->remark)
                     : "";
    struct remedy remedy = vector_remedy(profile, hottest);
    AUTO_TALLY saving = {0};
    tally_add(&saving, SAVED_IN_FUNCTION, hottest->function,
              above_roofline(profile, hottest->function, time));
    struct finding *finding = add_finding(
        profile, "not-vectorised", hottest->function, &saving,
        "%.0f%% of the CPU time is in loops whose arithmetic is all scalar, in %s%s. %s.%s",
        cpu_percent(profile, time), place_name(profile, hottest->function, hottest->line), remark,
        remedy.text, remedy.flags ? "" : edit_note(profile, hottest->function));
    /* -march=native brings fused multiply-adds, which round differently. */
    offer_flags(profile, finding, remedy.flags, true);
}

void find_not_vectorised(struct profile *profile)
{
    AUTO_FREE bool *held = held_by_caches(profile);
    AUTO_TALLY scalar = sum_computing(profile, in_scalar_loop, held);
    AUTO_FREE double *packed = allocate(profile->functions.count, sizeof *packed);
    VEC_EACH (instruction, profile->instructions)
        if (instruction->code.loop.packed > 0)
            packed[instruction->function] += instruction->seconds;
    /* A vectorised loop ends in a scalar one for its last few iterations. */
    VEC_EACH (sum, scalar.sums)
        if (stands_out(profile, sum->seconds, SCALAR_LOOP_SHARE) &&
            sum->seconds > packed[sum->item])
            add_scalar_loop(profile, hottest_in(profile, sum->item, in_scalar_loop, held),
                            sum->seconds);
}

void find_double_promotion(struct profile *profile)
{
    AUTO_FREE bool *held = held_by_caches(profile);
    AUTO_TALLY saving = sum_computing(profile, in_promoting_loop, held);
    double time = tally_total(&saving);
    if (!stands_out(profile, time, PROMOTION_SHARE))
        return;
    uint32_t function = tally_greatest(&saving, NONE).item;
    const struct dialect *dialect = dialect_of(profile, function);
    VEC_EACH (sum, saving.sums)
        sum->seconds = above_roofline(profile, sum->item, sum->seconds);
    struct finding *finding = add_finding(
        profile, "double-promotion", function, &saving,
        "%.0f%% of the CPU time is in loops that convert single-precision data to double and back, "
        "most of it in %s. Unless they need the precision, %s.%s",
        cpu_percent(profile, time),
        place_name(profile, function, hottest_in(profile, function, in_promoting_loop, held)->line),
        dialect->single, edit_note(profile, function));
    if (!dialect->generic_maths)
        offer_flags(profile, finding, flags_of(profile, function)->single_constants, true);
}

/* No flag shortens a loop that waits for its own last result. */
static bool flags_could_help(const struct instruction *instruction)
{
    const char *producer = instruction->code.producer;
    return instruction->code.loop.chain != CHAIN_RECURRENCE && !is_unoptimised(instruction) &&
           !(producer && optimisation_level(producer) != '2' && strstr(producer, " -O"));
}

static bool is_worth_rebuilding(const struct profile *profile, uint32_t index)
{
    const struct program *program = &profile->programs.items[index];
    bool tried_in_vain = map_get(&profile->build.rebuilt, (uintptr_t)program->name, 0) == false;
    return is_madagascars(profile, index) && !program->script && !tried_in_vain;
}

/* The user cannot well edit an installed program, but tuning can build it again. */
void find_untuned(struct profile *profile)
{
    if (!can_tune(profile))
        return;
    AUTO_FREE bool *held = held_by_caches(profile);
    AUTO_TALLY hopeful = sum_computing(profile, flags_could_help, held);
    AUTO_TALLY saving = {0};
    AUTO_TALLY places = {0};
    VEC_EACH (frame, profile->frames) {
        const struct function *function = &profile->functions.items[frame->function];
        double time = frame->self[METRIC_CPU];
        if (time == 0 || function->role != ROLE_USER ||
            !is_worth_rebuilding(profile, frame->program))
            continue;
        tally_add(&saving, SAVED_IN_FRAME, VEC_INDEX(profile->frames, frame),
                  above_roofline(profile, frame->function, time - fault_seconds(profile, frame)));
        tally_add(&places, frame->program, frame->function,
                  tally_get(&hopeful, SAVED_IN_FUNCTION, frame->function) * time /
                      function->self[METRIC_CPU]);
    }
    double time = tally_total(&places);
    if (!stands_out(profile, time, UNTUNED_SHARE))
        return;
    struct sum most = tally_greatest(&places, NONE);
    offer_tuning(
        profile, most.group,
        add_finding(profile, "untuned", most.item, &saving,
                    "%.0f%% of the CPU time is in installed code that other compiler flags could "
                    "speed up, most of it in %s. Tuning builds %s again for this processor, with "
                    "inlining across files and with its profile, and keeps a build only if it is "
                    "faster and its output is the same.",
                    cpu_percent(profile, time), place_name(profile, most.item, NONE),
                    profile->programs.items[most.group].name));
}

void find_denormals(struct profile *profile)
{
    AUTO_TALLY places = {0};
    AUTO_TALLY saving = {0};
    VEC_EACH (instruction, profile->instructions)
        if (instruction->denormal_seconds > 0) {
            tally_add(&places, instruction->function, instruction->line,
                      instruction->denormal_seconds);
            tally_add(&saving, SAVED_IN_FUNCTION, instruction->function,
                      instruction->denormal_seconds);
        }
    double time = tally_total(&places);
    struct sum most = tally_greatest(&places, NONE);
    if (!stands_out(profile, time, DENORMAL_SHARE))
        return;
    struct finding *finding =
        add_finding(profile, "denormals", most.group, &saving,
                    "%.0f%% of the CPU time was sampled among subnormal numbers, most of it in %s. "
                    "Many processors are far slower on them. Flush them to zero: link with "
                    "-ffast-math, or set the FTZ and DAZ bits of MXCSR in each thread.",
                    cpu_percent(profile, time), place_name(profile, most.group, most.item));
    offer_flags(profile, finding, "-ffast-math", true);
}
