/* Reading the executable, and summing its gmon.out files. */
#include "gprof/analysis.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* One pass over the files. */
struct pass {
    bool prints_info;
    uint32_t used;
    uint32_t doubtful; /* of those used */
    uint32_t clashing; /* whole, but not to be summed with the first */
    uint32_t first_clashing;
};

struct gmon_layout layout_of(const struct analysis *analysis)
{
    const struct binary_facts *facts = binary_facts(analysis->binary);
    return (struct gmon_layout){facts->pointer_size, facts->big_endian};
}

static void print_info(struct analysis *analysis, const struct gmon_file *file, const char *path)
{
    static const char *const kinds[GMON_TAGS] = {"histogram", "call-graph", "basic-block count"};
    fprintf(analysis->out, "File `%s' (version %d) contains:\n", path, GMON_VERSION);
    for (size_t tag = 0; tag < GMON_TAGS; tag++)
        fprintf(analysis->out, "\t%u %s record%s\n", file->records[tag], kinds[tag],
                file->records[tag] == 1 ? "" : "s");
    analysis->printed = true;
}

static bool read_file(struct analysis *analysis, uint32_t index, struct pass *pass,
                      struct error *error)
{
    const char *path = analysis->options->files.items[index];
    struct bytes bytes;
    if (!file_read(path, GMON_MAX_BYTES, &bytes, error))
        return false;
    struct gmon_file file = {0};
    struct error doubt = {""};
    bool fits = gmon_parse(path, bytes, layout_of(analysis), &file, error) &&
                check_fit(analysis, &file, path, &doubt, error);
    bool used = fits && gmon_add(&analysis->sum, &file, path, error);
    if (fits && pass->prints_info)
        print_info(analysis, &file, path);
    if (fits && !used && pass->clashing++ == 0)
        pass->first_clashing = index;
    if (used && doubt.message[0] && pass->doubtful++ == 0)
        profile_warn(analysis->profile, "%s", doubt.message);
    pass->used += used;
    gmon_file_deinit(&file);
    free(bytes.data);
    return used;
}

/* Reads all the files, from one of them on, and skips those that are bad. */
static void read_files(struct analysis *analysis, uint32_t first, struct pass *pass)
{
    uint32_t count = analysis->options->files.count;
    for (uint32_t i = 0; i < count; i++) {
        struct error cause;
        if (!read_file(analysis, (first + i) % count, pass, &cause))
            profile_warn(analysis->profile, "skipped %s", cause.message);
    }
    if (pass->doubtful > 1)
        profile_warn(analysis->profile, "in all, %u files may not be from %s", pass->doubtful,
                     analysis->options->executable);
}

static bool open_executable(struct analysis *analysis, struct error *error)
{
    const char *path = analysis->options->executable;
    if (!binary_open(path, &analysis->profile->strings, &analysis->binary, error))
        return false;
    size_t symbols = 0;
    binary_symbols(analysis->binary, &symbols);
    if (binary_facts(analysis->binary)->stripped || symbols == 0)
        return fail(error, "%s: stripped of its symbols; name a copy from before strip or -s",
                    path);
    return true;
}

bool read_inputs(struct analysis *analysis, struct error *error)
{
    const struct gprof_options *options = analysis->options;
    if (!open_executable(analysis, error))
        return false;
    /* A name that is mistyped is no damaged file, and must not be skipped. */
    VEC_EACH (path, options->files)
        if (access(*path, F_OK) != 0)
            return fail(error, "%s: %s; a program built with -pg writes it when it exits", *path,
                        strerror(errno));

    struct pass pass = {.prints_info = options->wanted & PRODUCT_INFO};
    if (options->files.count == 1)
        return read_file(analysis, 0, &pass, error);
    read_files(analysis, 0, &pass);
    if (pass.clashing > pass.used) {
        /* The odd one out came first. */
        gmon_deinit(&analysis->sum);
        analysis->sum = (struct gmon){0};
        VEC_FREE(analysis->profile->warnings);
        read_files(analysis, pass.first_clashing, &(struct pass){0});
    }
    return pass.used > 0 || fail(error, "none of the %u files could be used with %s",
                                 options->files.count, options->executable);
}
