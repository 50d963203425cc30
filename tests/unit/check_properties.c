/* What must hold for any recording, tried on random ones. A failure names its seed. */
#include "suite.h"

#include "builder.h"

#include <math.h>

enum { SEEDS = 100, PROCESSES = 5, THREADS = 3, RANKS = 3, WINDOWS = 4, MAX_SAMPLES = 60 };
/* Times are whole seconds, so that samples and processes often begin on the edge of a window. */
enum { MAX_START = 8, MAX_WALL = 8, MAX_DEPTH = 6 };
enum { MAX_PARTS = PROCESSES * THREADS };

static const char *const programs[] = {"model", "migrate"};

static uint32_t below(uint32_t limit)
{
    return (uint32_t)lrand48() % limit;
}

static uint32_t pid_of(uint32_t process)
{
    return 100 * (process + 1);
}

/* There are few functions, so that most stacks share frames and many are recursive. */
static const char *random_stack(struct strings *pool)
{
    static const char *const functions[] = {"solve", "step", "load", "sf_alloc"};
    static const char *const calls[] = {"", "", " libm.so.6!exp", " libc.so.6!read",
                                        " libc.so.6!pthread_cond_wait"};
    const char *stack = "main:1";
    for (uint32_t depth = below(MAX_DEPTH); depth > 0; depth--) {
        const char *function = functions[below(COUNT_OF(functions))];
        stack = intern_format(pool, "%s %s:%u", stack, function, 1 + below(3));
    }
    return intern_format(pool, "%s%s", stack, calls[below(COUNT_OF(calls))]);
}

static void add_random_sample(struct builder *builder, uint32_t wall, uint32_t peak)
{
    struct sample_spec sample = {.stack = random_stack(builder->recording.pool)};
    sample.metric = below(METRICS);
    sample.value = drand48();
    sample.thread = below(THREADS);
    sample.wait = below(WAIT_KINDS);
    uint32_t start = below(wall);
    sample.start = start;
    sample.end = below(8) == 0 ? -1.0 : start + 1 + below(wall - start);
    if (metrics[sample.metric].of_largest_process)
        sample.start = sample.end = peak;
    builder_add_sample(builder, sample);
}

/* The same seed and number give the same process, whatever was added before it. */
static void add_random_process(struct builder *builder, uint32_t seed, uint32_t number,
                               double delay)
{
    srand48((long)seed * PROCESSES + number);
    struct process_spec process = {.pid = pid_of(number), .threads = THREADS - 1, .has_rank = true};
    process.program = programs[below(COUNT_OF(programs))];
    process.rank = (int32_t)below(RANKS);
    process.start = delay + below(MAX_START);
    uint32_t wall = 1 + below(MAX_WALL);
    process.wall = wall;
    process.cpu = wall * drand48();
    builder_add_process(builder, process);
    uint32_t peak = below(wall);
    for (uint32_t count = below(MAX_SAMPLES); count > 0; count--)
        add_random_sample(builder, wall, peak);
}

static const struct profile *random_profile(struct builder *builder, uint32_t seed,
                                            struct selection selection)
{
    builder_init(builder);
    for (uint32_t i = 0; i < PROCESSES; i++)
        add_random_process(builder, seed, i, 0);
    return builder_assemble(builder, selection);
}

static void assert_same(double found, double expected, uint32_t seed, const char *what,
                        enum metric metric)
{
    /* ck_assert_msg makes a system call even when it passes. */
    if (!(fabs(found - expected) < 1e-9))
        ck_abort_msg("seed %u: %s of %s is %.12g, not %.12g", seed, metrics[metric].name, what,
                     found, expected);
}

/* Selections that together take each sample once. */
struct partition {
    struct selection parts[MAX_PARTS];
    uint32_t count;
};

static struct partition by_thread(void)
{
    struct partition partition = {.count = PROCESSES * THREADS};
    for (uint32_t i = 0; i < partition.count; i++)
        partition.parts[i].thread = pid_of(i / THREADS) + i % THREADS;
    return partition;
}

static struct partition by_rank(void)
{
    struct partition partition = {.count = RANKS};
    for (int32_t i = 0; i < RANKS; i++)
        partition.parts[i] = (struct selection){.by_rank = true, .rank = i};
    return partition;
}

static struct partition by_program(void)
{
    struct partition partition = {.count = COUNT_OF(programs)};
    for (uint32_t i = 0; i < partition.count; i++)
        partition.parts[i].program = programs[i];
    return partition;
}

static struct partition by_time(uint32_t seed)
{
    srand48(seed);
    struct partition partition = {.count = WINDOWS};
    double from = 0;
    for (uint32_t i = 0; i < WINDOWS; i++) {
        double to = i == WINDOWS - 1 ? INFINITY : from + (1 + below(8)) / 2.0;
        partition.parts[i] = (struct selection){.by_time = true, .from = from, .to = to};
        from = to;
    }
    return partition;
}

static void assert_self_adds_up(uint32_t seed, struct selection selection)
{
    struct builder builder;
    const struct profile *profile = random_profile(&builder, seed, selection);
    EACH_METRIC (metric) {
        double sum = 0;
        VEC_EACH (function, profile->functions) {
            sum += function->self[metric];
            double bounded =
                fmin(fmax(function->total[metric], function->self[metric]), profile->sum[metric]);
            assert_same(function->total[metric], bounded, seed, function->name, metric);
        }
        assert_same(sum, profile->sum[metric], seed, "all functions", metric);
    }
    builder_deinit(&builder);
}

START_TEST(self_values_add_up_and_totals_are_bounded_under_every_filter)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        struct partition windows = by_time(seed);
        const struct partition filters[] = {{.count = 1}, by_thread(), by_rank(), by_program()};
        for (size_t i = 0; i < COUNT_OF(filters); i++) {
            struct selection selection = filters[i].parts[seed % filters[i].count];
            assert_self_adds_up(seed, selection);
            selection.by_time = true;
            selection.from = windows.parts[seed % WINDOWS].from;
            selection.to = windows.parts[seed % WINDOWS].to;
            assert_self_adds_up(seed, selection);
        }
    }
}
END_TEST

/* Compares one metric of the whole, and of each of its functions, with the sum over the parts. */
static void assert_sum_of(const struct profile *whole, const struct builder *parts, uint32_t count,
                          uint32_t seed, enum metric metric)
{
    double sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += parts[i].profile.sum[metric];
    assert_same(sum, whole->sum[metric], seed, "the profile", metric);
    VEC_EACH (function, whole->functions) {
        double self = 0;
        double total = 0;
        for (uint32_t i = 0; i < count; i++) {
            const struct function *part =
                function_in(&parts[i].profile, function->module, function->name);
            self += part->self[metric];
            total += part->total[metric];
        }
        assert_same(self, function->self[metric], seed, function->name, metric);
        assert_same(total, function->total[metric], seed, function->name, metric);
    }
}

static void assert_parts_add_up(uint32_t seed, struct partition partition)
{
    struct builder whole;
    struct builder parts[MAX_PARTS];
    random_profile(&whole, seed, (struct selection){0});
    for (uint32_t i = 0; i < partition.count; i++)
        random_profile(&parts[i], seed, partition.parts[i]);
    /* Each part has a largest process of its own, so peaks do not add. */
    EACH_METRIC (metric)
        if (!metrics[metric].of_largest_process)
            assert_sum_of(&whole.profile, parts, partition.count, seed, metric);
    for (uint32_t i = 0; i < partition.count; i++)
        builder_deinit(&parts[i]);
    builder_deinit(&whole);
}

START_TEST(threads_add_up_to_the_whole)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++)
        assert_parts_add_up(seed, by_thread());
}
END_TEST

START_TEST(ranks_add_up_to_the_whole)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++)
        assert_parts_add_up(seed, by_rank());
}
END_TEST

START_TEST(programs_add_up_to_the_whole)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++)
        assert_parts_add_up(seed, by_program());
}
END_TEST

START_TEST(adjacent_time_windows_add_up_to_the_whole)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++)
        assert_parts_add_up(seed, by_time(seed));
}
END_TEST

/* The analyzer merges processes in order of starting, so they also start in the new order. */
static void add_shuffled_processes(struct builder *builder, uint32_t seed)
{
    uint32_t order[PROCESSES] = {0};
    srand48(seed);
    for (uint32_t i = 0; i < PROCESSES; i++) {
        uint32_t other = below(i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    for (uint32_t i = 0; i < PROCESSES; i++)
        add_random_process(builder, seed, order[i], i * MAX_START);
}

START_TEST(the_order_of_merging_changes_no_figure)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        struct builder plain;
        struct builder shuffled;
        const struct profile *expected = random_profile(&plain, seed, (struct selection){0});
        builder_init(&shuffled);
        add_shuffled_processes(&shuffled, seed);
        const struct profile *found = builder_assemble(&shuffled, (struct selection){0});
        ck_assert_msg(found->functions.count == expected->functions.count,
                      "seed %u: the functions differ", seed);
        EACH_METRIC (metric)
            assert_sum_of(expected, &shuffled, 1, seed, metric);
        builder_deinit(&plain);
        builder_deinit(&shuffled);
    }
}
END_TEST

SUITE("properties", self_values_add_up_and_totals_are_bounded_under_every_filter,
      threads_add_up_to_the_whole, ranks_add_up_to_the_whole, programs_add_up_to_the_whole,
      adjacent_time_windows_add_up_to_the_whole, the_order_of_merging_changes_no_figure)
