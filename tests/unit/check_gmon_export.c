/* Exporting figures that no test could record in reasonable time. */
#include "gmon/gmon.h"
#include "report/report.h"
#include "suite.h"

#include <string.h>

/* Exports a profile of one instruction and one arc, and reads the file back. */
static bool export(double seconds, uint64_t calls, struct gmon *sum, struct error *error)
{
    const char *path = "/programs/model";
    struct profile profile = {.sample_seconds = 0.004};
    *VEC_PUSH(profile.programs) = (struct program){.name = "model", .path = path};
    *VEC_PUSH(profile.instructions) =
        (struct instruction){.module = path, .address = 0x1000, .seconds = seconds};
    *VEC_PUSH(profile.calls) = (struct call){path, path, 0x1100, 0x1008, calls, 0};

    char *data = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&data, &size);
    bool ok = report_gmon(&profile, out, error);
    fclose(out);
    struct gmon_file file = {0};
    ok = ok &&
         gmon_parse("export", (struct bytes){(uint8_t *)data, size},
                    (struct gmon_layout){.pointer_size = 8}, &file, error) &&
         gmon_add(sum, &file, "export", error);
    gmon_file_deinit(&file);
    free(data);
    profile_deinit(&profile);
    return ok;
}

START_TEST(large_values_do_not_wrap)
{
    const double times[] = {300, 5e4, 4e6};
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        struct gmon sum = {0};
        struct error error = {""};
        ck_assert_msg(export(times[i], UINT64_C(5) << 32, &sum, &error), "%s", error.message);
        ck_assert_uint_gt(sum.histograms.items[0].samples[0], UINT16_MAX);
        ck_assert_uint_eq(sum.histograms.items[0].samples[0], (uint64_t)times[i] * sum.clock.rate);
        ck_assert_uint_eq(sum.arcs.items[0].count, UINT64_C(5) << 32);
        gmon_deinit(&sum);
    }
}
END_TEST

START_TEST(absurd_values_are_refused)
{
    struct gmon sum = {0};
    struct error error = {""};
    ck_assert(!export(1, UINT64_MAX, &sum, &error));
    ck_assert_ptr_nonnull(strstr(error.message, "over the limit"));
    ck_assert(!export(1e12, 1, &sum, &error));
}
END_TEST

SUITE("gmon export", large_values_do_not_wrap, absurd_values_are_refused)
