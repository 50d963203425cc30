/* Whether a gmon.out belongs to the executable. The format has no build id. */
#include "base/clock.h"
#include "gprof/analysis.h"

#include <sys/stat.h>

/* How far glibc's histogram runs past the code. */
enum { RANGE_SLACK = 16, PAGE = 4096 };

static bool is_code(const struct binary_facts *facts, uint64_t address)
{
    return facts->text_start <= address && address < facts->text_end;
}

/* Whether glibc's histogram can end at an address. It ends at `etext`, which linkers put after
 * the code, or (gold) after the read-only data in the same segment. */
static bool can_end_range(struct binary *binary, uint64_t address)
{
    uint64_t end = binary_facts(binary)->text_end;
    if (address - end <= RANGE_SLACK)
        return true;
    return address > end && binary_code(binary, end, address - end - RANGE_SLACK) &&
           !binary_code(binary, end, address - end + 1);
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
        low < facts->text_start && low % PAGE == 0 && !can_end_range(analysis->binary, high);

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
 * given to monstartup. So one sign gives a doubt, and two a refusal. */
bool check_fit(const struct analysis *analysis, const struct gmon_file *file, const char *path,
               struct error *doubt, struct error *error)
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
        error_set(doubt, "%s: older than %s; if that was rebuilt, run it again", path, executable);
    else if (fit.other_size || fit.misplaced)
        error_set(doubt, "%s: its %s %s; names are wrong if another program wrote it", path,
                  fit.misplaced ? "arcs do not match the calls in" : "range is not that of",
                  executable);
    return true;
}
