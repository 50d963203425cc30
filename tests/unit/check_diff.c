/* The statistics of sfprof diff, on simulated runs whose truth is known. */
#include "diff/diff.h"
#include "suite.h"

#include <math.h>

enum { FUNCTIONS = 300, TRIALS = 200 };
#define INTERVAL 0.004

static double normal(void)
{
    return sqrt(-2 * log(1 - drand48())) * cos(2 * M_PI * drand48());
}

static uint64_t poisson(double mean)
{
    if (mean > 100)
        return (uint64_t)llround(mean + sqrt(mean) * normal());
    uint64_t count = 0;
    double left = mean + log(1 - drand48());
    for (; left > 0; count++)
        left += log(1 - drand48());
    return count;
}

/* Function i costs 1 / (i + 1) seconds, the first of them times `factor`. Each run goes at a speed
 * of its own, off by about `noise`. */
static struct profile simulate(uint32_t runs, double noise, double factor)
{
    struct profile profile = {.runs = runs, .sample_seconds = INTERVAL};
    for (int i = 0; i < FUNCTIONS; i++)
        *VEC_PUSH(profile.functions) =
            (struct function){.name = intern_format(&profile.strings, "f%d", i), .module = "m"};
    for (uint32_t run = 0; run < runs; run++) {
        double speed = exp(noise * normal());
        double total = 0;
        VEC_EACH (function, profile.functions) {
            uint32_t i = VEC_INDEX(profile.functions, function);
            uint64_t samples = poisson(speed * (i == 0 ? factor : 1) / (i + 1) / INTERVAL);
            double time = (double)samples * INTERVAL;
            function->samples += (double)samples;
            function->self[METRIC_CPU] += time;
            spread_add(&function->over_runs, time);
            total += time;
        }
        spread_add(&profile.cpu_over_runs, total);
        spread_add(&profile.wall_over_runs, total);
    }
    return profile;
}

struct outcome {
    int any;     /* comparisons with anything significant */
    int hottest; /* those in which the first function is */
};

static struct outcome compare_often(uint32_t runs, double noise, double factor)
{
    struct outcome outcome = {0};
    srand48(1);
    for (int trial = 0; trial < TRIALS; trial++) {
        struct profile before = simulate(runs, noise, 1);
        struct profile after = simulate(runs, noise, factor);
        struct diff diff = {.before = {.folder = "a", .profile = &before},
                            .after = {.folder = "b", .profile = &after}};
        diff_compare(&diff);
        bool any = diff.cpu.significant || diff.wall.significant;
        VEC_EACH (row, diff.rows) {
            any = any || row->change.significant;
            outcome.hottest += row->function == after.functions.items && row->change.significant;
        }
        outcome.any += any;
        diff_deinit(&diff);
        profile_deinit(&before);
        profile_deinit(&after);
    }
    return outcome;
}

START_TEST(student_limits_match_the_tables)
{
    ck_assert_double_eq_tol(student_limit(0.05, 1), 12.706, 0.001);
    ck_assert_double_eq_tol(student_limit(0.05, 2), 4.303, 0.001);
    ck_assert_double_eq_tol(student_limit(0.01, 5), 4.032, 0.001);
    ck_assert_double_eq_tol(student_limit(0.001, 10), 4.587, 0.001);
    ck_assert_double_eq_tol(student_limit(0.05, 100), 1.984, 0.001);
}
END_TEST

START_TEST(noise_in_hundreds_of_functions_is_seldom_a_change)
{
    ck_assert_int_le(compare_often(1, ASSUMED_NOISE, 1).any, TRIALS / 20);
    ck_assert_int_le(compare_often(3, ASSUMED_NOISE, 1).any, TRIALS / 20);
}
END_TEST

START_TEST(repeats_reveal_a_noisier_machine)
{
    ck_assert_int_gt(compare_often(1, 3 * ASSUMED_NOISE, 1).any, TRIALS / 10);
    ck_assert_int_le(compare_often(10, 3 * ASSUMED_NOISE, 1).any, TRIALS / 20);
}
END_TEST

START_TEST(real_changes_are_found)
{
    ck_assert_int_ge(compare_often(1, 0.02, 0.4).hottest, TRIALS * 9 / 10);
    ck_assert_int_ge(compare_often(10, 0.02, 0.75).hottest, TRIALS * 9 / 10);
}
END_TEST

START_TEST(a_speedup_is_the_median_of_the_rounds_ratios)
{
    const double before[] = {8, 3, 20, 6};
    const double after[] = {1, 2, 5, 3};
    struct speedup speedup = speedup_over_rounds(before, after, 4, 0.05);
    ck_assert_double_eq(speedup.median, 3);
    ck_assert_double_eq(speedup.least, 1.5);
    ck_assert_double_eq(speedup.most, 8);
    ck_assert_double_eq(speedup_over_rounds(before, after, 3, 0.05).median, 4);
}
END_TEST

/* The machine's speed differs widely between rounds, and alike for both commands. */
static bool is_significant(const double *ratios, uint32_t rounds)
{
    AUTO_FREE double *before = allocate(rounds, sizeof *before);
    AUTO_FREE double *after = allocate(rounds, sizeof *after);
    for (uint32_t i = 0; i < rounds; i++) {
        after[i] = 1 + i;
        before[i] = ratios[i] * after[i];
    }
    return speedup_over_rounds(before, after, rounds, 0.05).significant;
}

START_TEST(a_steady_ratio_is_significant_in_either_direction)
{
    ck_assert(is_significant((double[]){1.1, 1.11, 1.09}, 3));
    ck_assert(is_significant((double[]){0.9, 0.91, 0.89}, 3));
}
END_TEST

START_TEST(a_doubtful_speedup_is_not_significant)
{
    ck_assert_msg(!is_significant((double[]){2}, 1), "one round");
    ck_assert_msg(!is_significant((double[]){1.01, 1.5, 1.1}, 3), "scattered ratios");
    ck_assert_msg(!is_significant((double[]){1.01, 1.01, 1.01}, 3), "within the machine's drift");
    ck_assert_msg(!is_significant((double[]){2, 2, 2, 2, 2, 2, 2, 0.99}, 8), "one round disagrees");
}
END_TEST

SUITE("diff", student_limits_match_the_tables, noise_in_hundreds_of_functions_is_seldom_a_change,
      repeats_reveal_a_noisier_machine, real_changes_are_found,
      a_speedup_is_the_median_of_the_rounds_ratios,
      a_steady_ratio_is_significant_in_either_direction, a_doubtful_speedup_is_not_significant)
