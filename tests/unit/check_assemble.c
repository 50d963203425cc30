/* The figures of small recordings, worked out on paper. The values are exact in binary, so that
 * they can be compared for equality. */
#include "suite.h"

#include "builder.h"

/* Check runs each test in a process of its own, so each starts with a fresh one. */
static struct builder builder;
static const struct profile *profile;

static void process(struct process_spec spec)
{
    if (builder.recording.pool == NULL)
        builder_init(&builder);
    builder_add_process(&builder, spec);
}

/* The arguments are the fields of a struct sample_spec. */
#define SAMPLE(...) builder_add_sample(&builder, (struct sample_spec){.stack = __VA_ARGS__})

static void assemble(struct selection selection)
{
    profile = builder_assemble(&builder, selection);
}

static void assemble_all(void)
{
    assemble((struct selection){0});
}

static const struct function *function(const char *name)
{
    return function_in(profile, "model", name);
}

static const struct line *line_at(uint32_t number)
{
    static const struct line absent;
    VEC_EACH (line, profile->lines)
        if (line->line == number)
            return line;
    return &absent;
}

static double arc_seconds(const char *caller, const char *callee)
{
    VEC_EACH (arc, profile->arcs)
        if (arc->caller == VEC_INDEX(profile->functions, function(caller)) &&
            arc->callee == VEC_INDEX(profile->functions, function(callee)))
            return arc->total[METRIC_CPU];
    return 0;
}

START_TEST(each_metric_has_its_own_self_and_total)
{
    process((struct process_spec){"model", .pid = 100, .wall = 100});
    EACH_METRIC (metric) {
        double unit = metric + 1;
        SAMPLE("main:1", metric, unit);
        SAMPLE("main:2 solve:10", metric, 2 * unit);
        SAMPLE("main:2 solve:11 step:20", metric, 4 * unit);
        SAMPLE("main:3 step:20", metric, 8 * unit);
    }
    assemble_all();
    EACH_METRIC (metric) {
        double unit = metric + 1;
        ck_assert_double_eq(profile->sum[metric], 15 * unit);
        ck_assert_double_eq(function("main")->self[metric], unit);
        ck_assert_double_eq(function("main")->total[metric], 15 * unit);
        ck_assert_double_eq(function("solve")->self[metric], 2 * unit);
        ck_assert_double_eq(function("solve")->total[metric], 6 * unit);
        ck_assert_double_eq(function("step")->self[metric], 12 * unit);
        ck_assert_double_eq(function("step")->total[metric], 12 * unit);
    }
}
END_TEST

START_TEST(recursion_is_counted_once)
{
    process((struct process_spec){"model", .pid = 100, .wall = 10});
    SAMPLE("main:1 even:10 odd:20 even:10 odd:20 even:11", METRIC_CPU, 1);
    SAMPLE("main:1 even:10 odd:21", METRIC_CPU, 2);
    SAMPLE("main:2 sort:30 sort:30 sort:31", METRIC_CPU, 4);
    assemble_all();
    ck_assert_double_eq(function("main")->total[METRIC_CPU], 7);
    ck_assert_double_eq(function("even")->self[METRIC_CPU], 1);
    ck_assert_double_eq(function("even")->total[METRIC_CPU], 3);
    ck_assert_double_eq(function("odd")->total[METRIC_CPU], 3);
    ck_assert_double_eq(function("sort")->total[METRIC_CPU], 4);
    ck_assert_double_eq(line_at(10)->total[METRIC_CPU], 3);
    ck_assert_double_eq(arc_seconds("even", "odd"), 3);
    ck_assert_double_eq(arc_seconds("odd", "even"), 1);
    ck_assert_double_eq(arc_seconds("sort", "sort"), 0);
}
END_TEST

START_TEST(library_time_goes_to_the_line_that_called)
{
    process((struct process_spec){"model", .pid = 100, .wall = 10});
    SAMPLE("main:1 step:20", METRIC_CPU, 1);
    SAMPLE("main:1 step:20 libm.so.6!exp", METRIC_CPU, 2);
    assemble_all();
    ck_assert_double_eq(function_in(profile, "libm.so.6", "exp")->self[METRIC_CPU], 2);
    ck_assert_double_eq(line_at(20)->self[METRIC_CPU], 1);
    ck_assert_double_eq(line_at(20)->library[METRIC_CPU], 2);
    ck_assert_double_eq(line_at(1)->library[METRIC_CPU], 0);
}
END_TEST

START_TEST(cpu_time_that_no_sample_saw_is_unsampled)
{
    process((struct process_spec){"model", .pid = 100, .wall = 10, .cpu = 5});
    SAMPLE("main:1", METRIC_CPU, 3);
    assemble_all();
    ck_assert_double_eq(function(MARK_UNSAMPLED)->self[METRIC_CPU], 2);
    ck_assert_double_eq(profile->sum[METRIC_CPU], 5);
}
END_TEST

/* Two ranks of `model`, from 0 s and from 8 s, and `plot` from 16 s. Each value is a different
 * power of two, so a sum tells which samples were taken. */
static void add_workflow(void)
{
    process((struct process_spec){"model", .pid = 100, .threads = 1, .has_rank = true, .wall = 16});
    SAMPLE("main:1 load:10", METRIC_CPU, 1, .start = 0, .end = 4);
    SAMPLE("main:2 step:20", METRIC_CPU, 2, .start = 4, .end = 12);
    SAMPLE("worker:30 step:20", METRIC_CPU, 4, .thread = 1, .start = 8, .end = 16);
    process((struct process_spec){"model", .pid = 200, .has_rank = true, .rank = 1, .start = 8,
                                  .wall = 16});
    SAMPLE("main:2 step:20", METRIC_CPU, 8, .start = 0, .end = 16);
    process((struct process_spec){"plot", .pid = 300, .start = 16, .wall = 32});
    SAMPLE("main:40", METRIC_CPU, 16, .end = -1);
}

START_TEST(a_rank_is_selected)
{
    add_workflow();
    assemble((struct selection){.by_rank = true, .rank = 0});
    ck_assert_uint_eq(profile->processes.count, 1);
    ck_assert_double_eq(profile->sum[METRIC_CPU], 1 + 2 + 4);
    ck_assert_double_eq(function("step")->self[METRIC_CPU], 2 + 4);
}
END_TEST

START_TEST(a_program_is_selected)
{
    add_workflow();
    assemble((struct selection){.program = "model"});
    ck_assert_uint_eq(profile->processes.count, 2);
    ck_assert_double_eq(profile->sum[METRIC_CPU], 1 + 2 + 4 + 8);
    ck_assert_double_eq(function("main")->total[METRIC_CPU], 1 + 2 + 8);
}
END_TEST

START_TEST(a_thread_is_selected)
{
    add_workflow();
    assemble((struct selection){.thread = 101});
    ck_assert_uint_eq(profile->processes.count, 1);
    ck_assert_double_eq(profile->sum[METRIC_CPU], 4);
    ck_assert_double_eq(function("worker")->total[METRIC_CPU], 4);
}
END_TEST

START_TEST(a_time_window_takes_its_share_of_each_sample)
{
    add_workflow();
    assemble((struct selection){.by_time = true, .from = 6, .to = 10});
    ck_assert_uint_eq(profile->processes.count, 2);
    ck_assert_double_eq(function("load")->self[METRIC_CPU], 0);
    ck_assert_double_eq(function("step")->self[METRIC_CPU], 2.0 / 2 + 4.0 / 4 + 8.0 / 8);
    ck_assert_double_eq(profile->samples, 1.0 / 2 + 1.0 / 4 + 1.0 / 8);
    ck_assert_double_eq(profile->wall_seconds, 4);
}
END_TEST

START_TEST(a_sample_of_unknown_time_is_spread_over_its_process)
{
    add_workflow();
    assemble((struct selection){.by_time = true, .from = 40, .to = 100});
    ck_assert_double_eq(profile->sum[METRIC_CPU], 16.0 / 4);
}
END_TEST

START_TEST(filters_combine)
{
    add_workflow();
    assemble((struct selection){.by_rank = true, .rank = 1, .by_time = true, .from = 6, .to = 10});
    ck_assert_double_eq(profile->sum[METRIC_CPU], 8.0 / 8);
}
END_TEST

START_TEST(the_peak_is_that_of_the_largest_process_by_line_above_wrappers)
{
    process((struct process_spec){"model", .pid = 100, .wall = 10});
    SAMPLE("main:1", METRIC_HELD, 500, .start = 1, .end = 1);
    SAMPLE("main:1", METRIC_ALLOCATED, 500);
    process((struct process_spec){"model", .pid = 200, .start = 2, .wall = 10});
    SAMPLE("main:2 sf_floatalloc2:50 sf_alloc:60", METRIC_HELD, 200, .start = 3, .end = 3);
    SAMPLE("main:3 grid:10 sf_alloc:60", METRIC_HELD, 400, .start = 3, .end = 3);
    SAMPLE("main:3 grid:10 sf_alloc:60", METRIC_TOUCHED, 100, .start = 3, .end = 3);
    assemble_all();
    ck_assert_uint_eq(profile->processes.items[profile->largest_process].pid, 200);
    ck_assert_double_eq(profile->peak_seconds, 2 + 3);
    ck_assert_double_eq(profile->sum[METRIC_HELD], 600);

    static const struct {
        uint32_t line;
        double held, touched, allocated;
    } expected[] = {{10, 400, 100, 0}, {2, 200, 0, 0}, {1, 0, 0, 500}};
    ck_assert_uint_eq(profile->allocations.count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        const struct allocation *allocation = &profile->allocations.items[i];
        ck_assert_uint_eq(profile->lines.items[allocation->line].line, expected[i].line);
        ck_assert_double_eq(allocation->sum[METRIC_HELD], expected[i].held);
        ck_assert_double_eq(allocation->sum[METRIC_TOUCHED], expected[i].touched);
        ck_assert_double_eq(allocation->sum[METRIC_ALLOCATED], expected[i].allocated);
    }
}
END_TEST

START_TEST(a_window_keeps_its_share_of_a_wait_for_an_unrecorded_child)
{
    process((struct process_spec){"model", .pid = 100, .wall = 8});
    SAMPLE("main:1 libc.so.6!wait4", METRIC_WAIT, 8, .end = 8, .wait = WAIT_CHILD);
    assemble((struct selection){.by_time = true, .from = 1, .to = 1.125});
    ck_assert_double_eq(profile->sum[METRIC_WAIT], 0.125);
}
END_TEST

START_TEST(a_thread_that_works_outside_the_window_is_not_idle_inside_it)
{
    process((struct process_spec){"model", .pid = 100, .threads = 1, .wall = 8});
    SAMPLE("worker:30 libc.so.6!pthread_cond_wait", METRIC_WAIT, 4, .thread = 1, .end = 4,
           .wait = WAIT_LOCK);
    SAMPLE("worker:31", METRIC_CPU, 4, .thread = 1, .start = 4, .end = 8);
    assemble((struct selection){.by_time = true, .from = 0, .to = 4});
    ck_assert_double_eq(profile->sum[METRIC_WAIT], 4);
}
END_TEST

/* 0.1 + 0.2 is not the double nearest to 0.3. */
START_TEST(equal_times_are_in_order_of_name_however_they_were_summed)
{
    process((struct process_spec){"model", .pid = 100, .wall = 1});
    SAMPLE("main:1 absorb:10", METRIC_CPU, 0.3);
    SAMPLE("main:2 step:20", METRIC_CPU, 0.1);
    SAMPLE("main:2 step:21", METRIC_CPU, 0.2);
    assemble_all();
    ck_assert_str_eq(profile->functions.items[0].name, "absorb");
    ck_assert_str_eq(profile->functions.items[1].name, "step");
}
END_TEST

SUITE("assemble", each_metric_has_its_own_self_and_total, recursion_is_counted_once,
      library_time_goes_to_the_line_that_called, cpu_time_that_no_sample_saw_is_unsampled,
      a_rank_is_selected, a_program_is_selected, a_thread_is_selected,
      a_time_window_takes_its_share_of_each_sample,
      a_sample_of_unknown_time_is_spread_over_its_process, filters_combine,
      a_window_keeps_its_share_of_a_wait_for_an_unrecorded_child,
      a_thread_that_works_outside_the_window_is_not_idle_inside_it,
      the_peak_is_that_of_the_largest_process_by_line_above_wrappers,
      equal_times_are_in_order_of_name_however_they_were_summed)
