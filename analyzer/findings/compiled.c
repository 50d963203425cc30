/* Findings from the sampled instructions and the flags that made them. */
#include "findings/kinds.h"

#include <string.h>

#define UNOPTIMISED_SHARE 0.20
#define SCALAR_LOOP_SHARE 0.15
#define DENORMAL_SHARE 0.15
/* A loop with less arithmetic is bound by its loads, branches or integers. */
#define ARITHMETIC_SHARE 0.10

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
    struct tally functions = {0};
    VEC_EACH (instruction, profile->instructions)
        if (is_unoptimised(instruction))
            tally_add(&functions, 0, instruction->function, instruction->seconds);
    double time = tally_total(&functions);
    uint32_t hottest = tally_greatest(&functions, 0).item;
    tally_deinit(&functions);
    if (!stands_out(profile, time, UNOPTIMISED_SHARE))
        return;

    add_finding(
        profile, "unoptimised", hottest, time,
        "%.0f%% of the CPU time is in code compiled without optimisation, most of it in %s. "
        "Compile with -O2 and profile again, since the hot spots will move. It could "
        "save up to %.2f s.",
        cpu_percent(profile, time), place_name(profile, hottest, NONE), time);
}

static bool in_scalar_loop(const struct instruction *instruction)
{
    const struct loop *loop = &instruction->code.loop;
    return loop->start != 0 && loop->packed == 0 && loop->calls == 0 && loop->scalar > 0 &&
           (loop->streams > 0 || loop->chain == CHAIN_SUM) &&
           loop->scalar >= ARITHMETIC_SHARE * loop->instructions && !is_unoptimised(instruction);
}

static const char *vector_advice(const struct code *code)
{
    char level = optimisation_level(code->producer);
    bool fast_math = level == 'f' || (code->producer && strstr(code->producer, "-ffast-math"));
    if (code->loop.chain == CHAIN_RECURRENCE)
        return "Each iteration needs the result of the last, so no flag will vectorise it: work on "
               "several traces at once, with the loop over traces innermost";
    if (code->loop.branches > 0 || code->loop.truncations > 0)
        return "It branches or indexes by its data, so flags alone seldom help: move the tests out "
               "of "
               "the loop, and work the indices out in a loop of their own";
    if (code->loop.chain == CHAIN_SUM && !fast_math)
        return "It adds up a sum, whose order the compiler may not change: try -O3 -ffast-math "
               "-march=native, or 'omp simd reduction', and check the rounding";
    if (level != '3' && level != 'f')
        return "Try -O3 -march=native";
    return "If its iterations are independent, say so with 'restrict' or 'omp simd'";
}

static void add_scalar_loop(struct profile *profile, const struct instruction *hottest, double time)
{
    const struct code *code = &hottest->code;
    const char *remark =
        code->remark ? intern_format(&profile->strings, " (the compiler says: %s)", code->remark)
                     : "";
    add_finding(
        profile, "not-vectorised", hottest->function, time,
        "%.0f%% of the CPU time is in loops whose arithmetic is all scalar, in %s%s. %s.%s "
        "It could save up to %.2f s.",
        cpu_percent(profile, time), place_name(profile, hottest->function, hottest->line), remark,
        vector_advice(code),
        code->loop.conversions > 0
            ? " It also converts between float and double: write constants as floats (0.5f)."
            : "",
        time);
}

/* The hottest instruction of a function's hottest scalar loop. */
static const struct instruction *hottest_scalar(const struct profile *profile, uint32_t function)
{
    struct tally loops = {0};
    VEC_EACH (instruction, profile->instructions)
        if (instruction->function == function && in_scalar_loop(instruction))
            tally_add(&loops, 0, (uint32_t)instruction->code.loop.start, instruction->seconds);
    uint32_t start = tally_greatest(&loops, 0).item;
    tally_deinit(&loops);
    const struct instruction *hottest = NULL;
    VEC_EACH (instruction, profile->instructions)
        if (instruction->function == function && (uint32_t)instruction->code.loop.start == start &&
            (hottest == NULL || instruction->seconds > hottest->seconds))
            hottest = instruction;
    return hottest;
}

void find_not_vectorised(struct profile *profile)
{
    struct tally scalar = {0};
    AUTO_FREE double *packed = allocate(profile->functions.count, sizeof *packed);
    VEC_EACH (instruction, profile->instructions) {
        if (instruction->code.loop.packed > 0)
            packed[instruction->function] += instruction->seconds;
        if (in_scalar_loop(instruction))
            tally_add(&scalar, 0, instruction->function, instruction->seconds);
    }
    /* A vectorised loop ends in a scalar one for its last few iterations. */
    VEC_EACH (sum, scalar.sums)
        if (stands_out(profile, sum->seconds, SCALAR_LOOP_SHARE) &&
            sum->seconds > packed[sum->item])
            add_scalar_loop(profile, hottest_scalar(profile, sum->item), sum->seconds);
    tally_deinit(&scalar);
}

void find_denormals(struct profile *profile)
{
    struct tally places = {0};
    VEC_EACH (instruction, profile->instructions)
        if (instruction->denormal_seconds > 0)
            tally_add(&places, instruction->function, instruction->line,
                      instruction->denormal_seconds);
    double time = tally_total(&places);
    struct sum most = tally_greatest(&places, NONE);
    tally_deinit(&places);
    if (stands_out(profile, time, DENORMAL_SHARE))
        add_finding(
            profile, "denormals", most.group, time,
            "%.0f%% of the CPU time was sampled among subnormal numbers, most of it in %s. "
            "Many processors are far slower on them. Flush them to zero: link with "
            "-ffast-math, or set the FTZ and DAZ bits of MXCSR in each thread. It could save "
            "up to %.2f s.",
            cpu_percent(profile, time), place_name(profile, most.group, most.item), time);
}
