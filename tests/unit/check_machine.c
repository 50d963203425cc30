/* The limits of control groups, on made-up trees; and the idle time of OpenBLAS's threads. */
#include "builder.h"
#include "recording/machine.h"
#include "suite.h"

static void put(const char *folder, const char *name, const char *text)
{
    struct error error;
    AUTO_FREE char *path = format_text("%s/%s", folder, name);
    struct output output;
    ck_assert(folder_make(folder, &error) && output_open(&output, path, &error));
    fputs(text, output.stream);
    ck_assert(output_close(&output, true, &error));
}

static struct machine limited(const char *membership, const char *mount)
{
    struct machine machine = {.cores = 64, .memory_bytes = 1000000};
    limit_by_cgroups(&machine, membership, mount);
    return machine;
}

START_TEST(version_2_takes_the_least_of_a_group_and_those_above)
{
    put("v2/job", "cpu.max", "750000 100000\n");
    put("v2/job", "memory.max", "max\n");
    put("v2/job/step", "cpu.max", "max 100000\n");
    put("v2/job/step", "memory.max", "4096\n");
    struct machine machine = limited("0::/job/step\n", "v2");
    ck_assert_uint_eq(machine.cores, 8);
    ck_assert_uint_eq(machine.memory_bytes, 4096);
    ck_assert_uint_eq(limited("0::/other\n", "v2").cores, 64);
}
END_TEST

/* In a container, the group that is named is the root of what is mounted. */
START_TEST(version_1_has_a_tree_for_each_controller)
{
    put("v1/cpu,cpuacct", "cpu.cfs_quota_us", "200000\n");
    put("v1/cpu,cpuacct", "cpu.cfs_period_us", "50000\n");
    put("v1/cpu,cpuacct/job", "cpu.cfs_quota_us", "-1\n");
    put("v1/memory", "memory.limit_in_bytes", "9223372036854771712\n");
    put("v1/memory/job", "memory.limit_in_bytes", "8192\n");
    struct machine machine = limited("5:cpuset:/\n4:memory:/job\n2:cpu,cpuacct:/job/gone\n", "v1");
    ck_assert_uint_eq(machine.cores, 4);
    ck_assert_uint_eq(machine.memory_bytes, 8192);
}
END_TEST

START_TEST(openblas_workers_spin_in_their_loop_and_work_below_it)
{
    static const struct sample_spec samples[] = {
        {.stack = "main:3 libopenblas.so.0!sgemm_", .value = 4, .end = -1},
        {.stack = "libc.so.6!start_thread libopenblas.so.0!server libopenblas.so.0!kernel",
         .value = 1,
         .thread = 1,
         .end = -1},
        {.stack = "libc.so.6!start_thread libopenblas.so.0!server libc.so.6!sched_yield",
         .value = 2,
         .thread = 1,
         .end = -1},
        {.stack = "libc.so.6!start_thread libopenblas.so.0!server",
         .value = 0.5,
         .thread = 1,
         .end = -1},
    };
    struct builder builder;
    builder_init(&builder);
    builder_add_process(&builder,
                        (struct process_spec){.program = "p", .pid = 1, .threads = 1, .wall = 4});
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        builder_add_sample(&builder, samples[i]);
    struct teamwork teamwork =
        builder_assemble(&builder, (struct selection){0})->processes.items[0].teamwork;
    ck_assert_double_eq_tol(teamwork.spin_seconds, 2.5, 1e-9);
    ck_assert_double_eq_tol(teamwork.parallel_seconds, 2, 1e-9);
    ck_assert_double_eq_tol(teamwork.team_seconds, 1, 1e-9);
    builder_deinit(&builder);
}
END_TEST

SUITE("machine", version_2_takes_the_least_of_a_group_and_those_above,
      version_1_has_a_tree_for_each_controller,
      openblas_workers_spin_in_their_loop_and_work_below_it)
