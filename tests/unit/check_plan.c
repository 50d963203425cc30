/* Plans for machines larger than the one that tests, against schedules of known length. */
#include "plan/plan.h"
#include "plan/scaling.h"
#include "suite.h"

#include <time.h>

#define GB UINT64_C(1000000000)
#define assert_seconds(actual, expected) ck_assert_double_eq_tol(actual, expected, 1e-3)

/* Adds a Flow that needs those from `first` up to `end`. */
static struct build_step *add(struct build *build, struct work work, uint32_t first, uint32_t end)
{
    struct build_step *step = VEC_PUSH(build->steps);
    *step = (struct build_step){.is_flow = true, .timed = true, .work = work};
    for (uint32_t need = first; need < end; need++)
        *VEC_PUSH(step->needs) = need;
    return step;
}

static struct work serial(double time)
{
    return (struct work){.seconds = time, .cpu_seconds = time, .threads = 2, .peak_bytes = GB};
}

/* 10 s alone and 80 s shared, as recorded on two threads. */
static const struct work threaded = {.seconds = 50,
                                     .cpu_seconds = 90,
                                     .parallel_seconds = 80,
                                     .team_seconds = 40,
                                     .threads = 2,
                                     .peak_bytes = GB};

/* A model of 3 s, the shots, and a stack of 2 s. */
static struct build survey(uint32_t shots, struct work shot)
{
    struct build build = {.jobs = 1};
    add(&build, serial(3), 0, 0);
    for (uint32_t i = 0; i < shots; i++)
        add(&build, shot, 0, 1);
    add(&build, serial(2), 1, 1 + shots);
    return build;
}

static struct plan split(const struct build *build, uint32_t cores, uint32_t nodes, uint32_t jobs,
                         uint32_t threads)
{
    return plan_split(build, &(struct planning){.cores = cores, .nodes = nodes}, jobs, threads);
}

static struct plan best(const struct build *build, uint32_t cores, uint64_t bytes, uint32_t nodes)
{
    struct planning planning = {.cores = cores, .memory_bytes = bytes, .nodes = nodes};
    plan_splits(build, &planning);
    VEC_EACH (plan, planning.plans) {
        ck_assert_uint_le(plan->peak_bytes, bytes);
        ck_assert_uint_le((uint64_t)plan->jobs * plan->threads,
                          (uint64_t)cores * (nodes ? nodes : 1));
        ck_assert(plan->seconds >= planning.plans.items[0].seconds);
    }
    struct plan first = planning.plans.count ? planning.plans.items[0] : (struct plan){0};
    planning_deinit(&planning);
    return first;
}

START_TEST(shots_run_in_waves_on_64_cores)
{
    struct build build = survey(130, serial(10));
    struct plan plan = best(&build, 64, 1000 * GB, 0);
    ck_assert_uint_eq(plan.jobs, 64);
    ck_assert_uint_eq(plan.peak_bytes, 64 * GB);
    assert_seconds(plan.seconds, 3 + 3 * 10 + 2);
    assert_seconds(split(&build, 64, 0, 1, 64).seconds, 3 + 1300 + 2);
    build_deinit(&build);
}
END_TEST

START_TEST(few_threaded_shots_share_the_cores_out)
{
    struct build build = survey(8, threaded);
    struct plan plan = best(&build, 64, 1000 * GB, 0);
    ck_assert_uint_eq(plan.threads, 8);
    assert_seconds(plan.seconds, 3 + (10 + 80.0 / 8) + 2);
    assert_seconds(split(&build, 64, 0, 1, 1).seconds, 3 + 8 * 90 + 2);
    build_deinit(&build);
}
END_TEST

START_TEST(memory_limits_the_jobs)
{
    struct build build = survey(120, serial(10));
    struct plan plan = best(&build, 64, 40 * GB + 1, 0);
    ck_assert_uint_eq(plan.jobs, 40);
    assert_seconds(plan.seconds, 3 + 3 * 10 + 2);
    ck_assert_uint_eq(best(&build, 64, GB - 1, 0).jobs, 0);
    build_deinit(&build);
}
END_TEST

START_TEST(nodes_each_have_their_own_cores_and_memory)
{
    struct build build = survey(1024, serial(10));
    struct plan plan = split(&build, 32, 16, 32, 1);
    ck_assert_uint_eq(plan.jobs, 512);
    ck_assert_uint_eq(plan.peak_bytes, 32 * GB);
    assert_seconds(plan.seconds, 3 + 2 * 10 + 2 + 4 * SSH_SECONDS);
    assert_seconds(best(&build, 32, 16 * GB, 16).seconds, 3 + 4 * 10 + 2 + 6 * SSH_SECONDS);
    build_deinit(&build);
}
END_TEST

/* The third Flow starts on the first node while the first Flow still runs there. */
START_TEST(flows_are_dealt_to_nodes_whatever_runs_there)
{
    struct build build = {.jobs = 1};
    add(&build, serial(100), 0, 0);
    add(&build, serial(1), 0, 0);
    add(&build, serial(100), 0, 0);
    struct plan plan = split(&build, 1, 2, 1, 1);
    ck_assert_double_eq_tol(plan.seconds, 200, 0.5);
    ck_assert_uint_eq(plan.peak_bytes, 2 * GB);
    build_deinit(&build);
}
END_TEST

START_TEST(scons_starts_one_flow_at_a_time)
{
    struct build build = {.jobs = 1, .start_seconds = 2, .flow_seconds = 0.01};
    for (int i = 0; i < 1000; i++)
        add(&build, serial(0.1), 0, 0);
    assert_seconds(split(&build, 64, 0, 64, 1).seconds, 2 + 1000 * 0.01 + 0.1);
    assert_seconds(split(&build, 64, 0, 1, 1).seconds, 2 + 1000 * 0.11);
    build_deinit(&build);
}
END_TEST

START_TEST(j_cuts_a_split_flow_into_at_most_its_pieces)
{
    struct build build = survey(1, serial(120));
    build.steps.items[1].pieces = 12;
    assert_seconds(split(&build, 64, 0, 1, 1).seconds, 3 + 120 + 2);
    assert_seconds(split(&build, 64, 0, 4, 1).seconds, 3 + 30 + 2);
    assert_seconds(split(&build, 64, 0, 64, 1).seconds, 3 + 10 + 2);
    build_deinit(&build);
}
END_TEST

START_TEST(trials_take_the_place_of_the_serial_share)
{
    struct build build = {0};
    struct build_step *step = add(&build, threaded, 0, 0);
    *VEC_PUSH(step->trials) = (struct timing){1, 6};
    *VEC_PUSH(step->trials) = (struct timing){2, 5};
    ck_assert_int_eq(scaling_of(step), SCALING_TRIALS);
    assert_seconds(task_on_threads(step, 1).seconds, 60);
    assert_seconds(task_on_threads(step, 4).seconds, 45);
    step->trials.items[0].seconds = 4; /* threads slow it */
    assert_seconds(task_on_threads(step, 1).seconds, 40);
    assert_seconds(task_on_threads(step, 64).seconds, 50);
    step->trials.items[0].seconds = 50; /* better than linear */
    assert_seconds(task_on_threads(step, 4).seconds, 25);
    build_deinit(&build);
}
END_TEST

START_TEST(spinning_takes_cores_from_others_and_goes_with_one_thread)
{
    struct work spinning = serial(10);
    spinning.spin_seconds = 10;
    struct build build = survey(2, spinning);
    assert_seconds(split(&build, 2, 0, 2, 2).seconds, 3 + 20 + 2);
    assert_seconds(split(&build, 2, 0, 2, 1).seconds, 3 + 10 + 2);
    build_deinit(&build);
}
END_TEST

START_TEST(twenty_thousand_flows_are_planned_quickly)
{
    struct build build = survey(20000, threaded);
    VEC_EACH (step, build.steps)
        step->work.seconds += VEC_INDEX(build.steps, step) % 977 / 100.0;
    build.flow_seconds = 0.003;
    clock_t start = clock();
    ck_assert_uint_eq(best(&build, 64, 1000 * GB, 0).jobs, 64);
    ck_assert_uint_gt(best(&build, 64, 1000 * GB, 100).jobs, 1000);
    ck_assert_double_lt((double)(clock() - start) / CLOCKS_PER_SEC, 5);
    build_deinit(&build);
}
END_TEST

SUITE("plan", shots_run_in_waves_on_64_cores, few_threaded_shots_share_the_cores_out,
      memory_limits_the_jobs, nodes_each_have_their_own_cores_and_memory,
      flows_are_dealt_to_nodes_whatever_runs_there, scons_starts_one_flow_at_a_time,
      j_cuts_a_split_flow_into_at_most_its_pieces, trials_take_the_place_of_the_serial_share,
      spinning_takes_cores_from_others_and_goes_with_one_thread,
      twenty_thousand_flows_are_planned_quickly)
