/* Reports of thousands of ranks, built as data. */
#include "base/json.h"
#include "builder.h"
#include "report/report.h"
#include "suite.h"

enum { RANKS = 4096 };
#define WALL_SECONDS 20.0

static struct builder builder;

/* Evenly between 0.98 and 1.02, and the same in every run. */
static double jitter(int rank)
{
    return 0.98 + 0.04 * (rank * 7919 % 1000) / 1000;
}

static void add_cpu(const char *stack, double time)
{
    builder_add_sample(
        &builder,
        (struct sample_spec){.stack = stack, .metric = METRIC_CPU, .value = time, .end = -1});
}

/* A rank steps, perhaps does something else, and for the rest of its time waits for rank 17. */
static void add_rank(int rank, double stepping, const char *other, double other_seconds)
{
    builder_add_process(&builder, (struct process_spec){.program = "model",
                                                        .pid = 100 + rank,
                                                        .has_rank = true,
                                                        .rank = rank,
                                                        .wall = WALL_SECONDS,
                                                        .cpu = WALL_SECONDS});
    double waiting = WALL_SECONDS - stepping * jitter(rank) - other_seconds;
    add_cpu("main:10 step:20", stepping * jitter(rank));
    if (other)
        add_cpu(other, other_seconds);
    add_cpu("main:11 halo:30 libmpi.so.40!MPI_Recv", waiting);
    struct image *image = &builder.recording.images.items[rank];
    image->header.period_ns = 4000000;
    image->operations.counts_mpi = true;
    uint64_t ns = (uint64_t)(waiting * 1e9);
    for (int i = 0; i < 2; i++)
        *VEC_PUSH(image->operations.exchanges) = (struct exchange){
            .series = {intern(builder.recording.pool, "MPI_Recv"),
                       builder.recording.tables.nodes.count - 1,
                       {.count = 500, .ns = i ? 0 : ns},
                       false},
            .peer = i ? (rank + 1) % RANKS : 17,
            .sized = true,
            .awaited_ns = i ? 0 : ns,
            .received_bytes = 1000,
        };
}

static const struct profile *uneven_job(void)
{
    builder_init(&builder);
    for (int rank = 0; rank < RANKS; rank++)
        if (rank == 0)
            add_rank(rank, 0, "main:12 write_image:40", 1);
        else if (rank == 17 || rank == 3001)
            add_rank(rank, 10, "main:13 retry:50", 9);
        else
            add_rank(rank, 10, rank % 8 == 4 ? "main:14 absorb:60" : NULL, rank % 8 == 4 ? 4 : 0);
    return builder_assemble(&builder, (struct selection){0});
}

START_TEST(groups_and_outliers_are_found_and_explained)
{
    const struct profile *profile = uneven_job();
    FILE *file = tmpfile();
    report_json(profile, file, NULL);
    rewind(file);
    json_t *document = json_loadf(file, 0, NULL);
    json_t *groups = json_object_get(document, "rank_groups");
    static const struct {
        int count;
        const char *ranks;
        const char *function;
    } expected[] = {{3581, "1-3,5-11,13-16,18,19,21-27,", NULL},
                    {512, "4-4092:8", "absorb"},
                    {2, "17,3001", "retry"},
                    {1, "0", NULL}};
    ck_assert_uint_eq(json_array_size(groups), COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        int count, outliers;
        const char *ranks;
        json_t *function;
        ck_assert_int_eq(json_unpack(json_array_get(groups, i), "{s:i, s:s, s:b, s:o}", "count",
                                     &count, "ranks", &ranks, "outliers", &outliers, "function",
                                     &function),
                         0);
        ck_assert_int_eq(count, expected[i].count);
        ck_assert_msg(starts_with(ranks, expected[i].ranks), "%s", ranks);
        ck_assert_int_eq(outliers, count <= 2);
        if (expected[i].function)
            ck_assert_str_eq(profile->functions.items[json_integer_value(function)].name,
                             expected[i].function);
    }
    json_t *call = json_array_get(json_object_get(document, "mpi_calls"), 0);
    ck_assert_int_eq(json_integer_value(json_object_get(call, "calls")), 1000L * RANKS);
    ck_assert_int_eq(json_integer_value(json_object_get(call, "peer_count")), RANKS);
    ck_assert_uint_eq(json_array_size(json_object_get(call, "peers")), 16);
    json_decref(document);
    builder_deinit(&builder);
}
END_TEST

START_TEST(the_text_fits_a_screen)
{
    const struct profile *profile = uneven_job();
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    struct error error;
    ck_assert(report_ranks(profile, out, &error) && report_mpi_calls(profile, out, &error));
    fclose(out);
    ck_assert_msg(strstr(text, "outliers 17,3001\n") && strstr(text, "9.00 s more in retry") &&
                      strstr(text, "waits for rank 17 ("),
                  "%s", text);
    int lines = 0;
    for (char *rest = text; rest; lines++)
        ck_assert_uint_le(strlen(strsep(&rest, "\n")), 100);
    ck_assert_int_le(lines, 40);
    free(text);
    builder_deinit(&builder);
}
END_TEST

/* One rank is 1.5 s above the rest: less than a tenth of its time. */
START_TEST(small_differences_make_no_groups)
{
    builder_init(&builder);
    for (int rank = 0; rank < RANKS; rank++)
        add_rank(rank, 10, rank == 5 ? "main:13 retry:50" : NULL, rank == 5 ? 1.5 : 0);
    const struct profile *profile = builder_assemble(&builder, (struct selection){0});
    ck_assert_uint_eq(profile->rank_groups.count, 1);
    ck_assert_str_eq(profile->rank_groups.items->ranks, "0-4095");
    builder_deinit(&builder);
}
END_TEST

SUITE("ranks", groups_and_outliers_are_found_and_explained, the_text_fits_a_screen,
      small_differences_make_no_groups)
