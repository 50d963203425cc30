/* Reading the executable and its gmon.out files, and checking that they belong together. */
#include "base/clock.h"
#include "gprof/analysis.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* How far glibc's histogram runs past the code. */
enum { RANGE_SLACK = 16, PAGE = 4096 };

struct gmon_layout layout_of(const struct analysis *analysis)
{
    const struct binary_facts *facts = binary_facts(analysis->binary);
    return (struct gmon_layout){facts->pointer_size, facts->big_endian};
}

static bool is_code(const struct binary_facts *facts, uint64_t address)
{
    return facts->text_start <= address && address < facts->text_end;
}

/* Whether an arc can end at an address: just after the call of the counter, or, in a sum
 * that GNU gprof wrote, at a function's start. */
static bool can_end_arc(struct binary *binary, uint64_t address)
{
    const struct symbol *symbol = binary_symbol_at(binary, address);
    const uint8_t *code = binary_code(binary, address - 6, 6);
    if (code && (code[1] == 0xe8 || code[0] == 0xff || code[4] == 0xff))
        return true; /* a call: direct, through memory, or through a register */
    return symbol && symbol->start == address;
}

/* How a file compares with the executable. The format has no build id. */
struct fit {
    bool outside;    /* it counts calls or samples where the executable has no code */
    bool other_size; /* it covers a whole program, of another size */
    bool misplaced;  /* its arcs do not end at calls of the counter */
};

static struct fit judge_fit(const struct analysis *analysis, const struct gmon_file *file)
{
    const struct binary_facts *facts = binary_facts(analysis->binary);
    struct fit fit = {.outside = file->histograms.count > 0};
    uint64_t low = UINT64_MAX;
    uint64_t high = 0;
    VEC_EACH (record, file->histograms) {
        struct gmon_range range = record->range;
        if (range.low < facts->text_end && facts->text_start < range.high)
            fit.outside = false;
        low = range.low < low ? range.low : low;
        high = range.high > high ? range.high : high;
    }
    fit.other_size =
        low < facts->text_start && low % PAGE == 0 && high - facts->text_end > RANGE_SLACK;

    const struct gmon *sum = &analysis->sum;
    VEC_EACH (arc, file->arcs) {
        /* What an earlier file had in the same place has been looked at. */
        uint32_t index = VEC_INDEX(file->arcs, arc);
        if (index < sum->arcs.count && sum->arcs.items[index].to == arc->to)
            continue;
        fit.outside |= !is_code(facts, arc->to);
        fit.misplaced |= facts->x86 && !can_end_arc(analysis->binary, arc->to);
    }
    return fit;
}

int compare_age(const struct analysis *analysis, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return 0;
    return COMPARE(nanoseconds(status.st_mtim), binary_facts(analysis->binary)->mtime_ns);
}

/* Each sign of a wrong executable has an innocent cause too, such as a copy or a range
 * given to monstartup. So one sign gives a warning, and two a refusal. */
static bool check_fit(struct analysis *analysis, const struct gmon_file *file, const char *path,
                      struct error *error)
{
    const char *executable = analysis->options->executable;
    struct fit fit = judge_fit(analysis, file);
    bool older = compare_age(analysis, path) < 0;
    if (older && (fit.outside || fit.other_size || fit.misplaced))
        return fail(error,
                    "%s: older than %s, and its addresses do not match; if that was rebuilt, run "
                    "it again",
                    path, executable);
    if (fit.outside || (fit.other_size && fit.misplaced))
        return fail(error, "%s: its addresses do not match %s; name the executable that wrote it",
                    path, executable);
    if (older)
        profile_warn(analysis->profile, "%s: older than %s; if that was rebuilt, run it again",
                     path, executable);
    else if (fit.other_size || fit.misplaced)
        profile_warn(
            analysis->profile, "%s: its %s %s; names are wrong if another program wrote it", path,
            fit.misplaced ? "arcs do not match the calls in" : "range is not that of", executable);
    return true;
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

static bool read_file(struct analysis *analysis, const char *path, struct error *error)
{
    struct bytes bytes;
    if (!file_read(path, GMON_MAX_BYTES, &bytes, error))
        return false;
    struct gmon_file file = {0};
    bool ok = gmon_parse(path, bytes, layout_of(analysis), &file, error) &&
              check_fit(analysis, &file, path, error) &&
              gmon_add(&analysis->sum, &file, path, error);
    if (ok && analysis->options->wanted & PRODUCT_INFO)
        print_info(analysis, &file, path);
    gmon_file_deinit(&file);
    free(bytes.data);
    return ok;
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

    if (options->files.count == 1)
        return read_file(analysis, options->files.items[0], error);
    uint32_t skipped = 0;
    VEC_EACH (path, options->files) {
        struct error cause;
        if (!read_file(analysis, *path, &cause)) {
            profile_warn(analysis->profile, "skipped %s", cause.message);
            skipped++;
        }
    }
    return skipped < options->files.count ||
           fail(error, "none of the %u files could be used with %s", skipped, options->executable);
}
