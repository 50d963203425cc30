#include "gprof/options.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

const char gprof_usage[] =
    "usage: sfprof gprof [OPTIONS] [EXECUTABLE [GMON...]]     (a.out and gmon.out by default)\n"
    "\n"
    "Reports. A SPEC is FUNCTION, FILE, FILE:FUNCTION or FILE:LINE, attached to its option.\n"
    "  -p[SPEC], -P[SPEC]   flat profile: only SPEC, or without it\n"
    "  -q[SPEC], -Q[SPEC]   call graph, likewise\n"
    "  -A[SPEC], -J[SPEC]   annotated source, likewise\n"
    "  -C[SPEC], -Z[SPEC]   execution counts, likewise\n"
    "  -s                   sum the files into gmon.sum\n"
    "  -i                   count each file's records\n"
    "Presentation\n"
    "  -b                   no explanations\n"
    "  -z                   also functions with no calls and no time\n"
    "  -a                   charge static functions to the global one before them\n"
    "  -l                   by source line\n"
    "  -L                   whole paths\n"
    "  -T                   BSD's layout\n"
    "  -w N                 width of the index\n"
    "  --no-demangle        C++ names as linked\n"
    "  --inline-file-names  file and line after each name\n"
    "Annotated source\n"
    "  -I FOLDERS           where else to look for it, also in GPROF_PATH\n"
    "  -m N                 show counts below N as #####\n"
    "  -t N                 list the N most executed lines\n"
    "  -x                   a count on every line\n"
    "  -y                   write each FILE to FILE-ann\n"
    "Call graph\n"
    "  -k FROM/TO           remove arcs\n"
    "  -n SPEC, -N SPEC     count only the time under SPEC, or all but that\n"
    "  -f SPEC, -e SPEC     show only the entries under SPEC, or all but that\n"
    "  -F SPEC, -E SPEC     -f with -n, or -e with -N\n";

enum { OPTION_DEMANGLE = 256, OPTION_NO_DEMANGLE, OPTION_INLINE_FILES };
enum { MAX_WIDTH = 10000 };

const char gprof_short_options[] =
    ":aA::bBcC::d::De:E:f:F:hiI:J::k:lLm:n:N:O:p::P::q::Q::rR:sS:t:Tvw:xyzZ::";

const struct option gprof_long_options[] = {
    {"all-lines", no_argument, NULL, 'x'},
    {"annotated-source", optional_argument, NULL, 'A'},
    {"brief", no_argument, NULL, 'b'},
    {"debug", optional_argument, NULL, 'd'},
    {"demangle", optional_argument, NULL, OPTION_DEMANGLE},
    {"directory-path", required_argument, NULL, 'I'},
    {"display-unused-functions", no_argument, NULL, 'z'},
    {"exec-counts", optional_argument, NULL, 'C'},
    {"external-symbol-table", required_argument, NULL, 'S'},
    {"file-format", required_argument, NULL, 'O'},
    {"file-info", no_argument, NULL, 'i'},
    {"file-ordering", required_argument, NULL, 'R'},
    {"flat-profile", optional_argument, NULL, 'p'},
    {"function-ordering", no_argument, NULL, 'r'},
    {"graph", optional_argument, NULL, 'q'},
    {"help", no_argument, NULL, 'h'},
    {"ignore-non-functions", no_argument, NULL, 'D'},
    {"inline-file-names", no_argument, NULL, OPTION_INLINE_FILES},
    {"line", no_argument, NULL, 'l'},
    {"min-count", required_argument, NULL, 'm'},
    {"no-annotated-source", optional_argument, NULL, 'J'},
    {"no-demangle", no_argument, NULL, OPTION_NO_DEMANGLE},
    {"no-exec-counts", optional_argument, NULL, 'Z'},
    {"no-flat-profile", optional_argument, NULL, 'P'},
    {"no-graph", optional_argument, NULL, 'Q'},
    {"no-static", no_argument, NULL, 'a'},
    {"no-time", required_argument, NULL, 'N'},
    {"print-path", no_argument, NULL, 'L'},
    {"separate-files", no_argument, NULL, 'y'},
    {"static-call-graph", no_argument, NULL, 'c'},
    {"sum", no_argument, NULL, 's'},
    {"table-length", required_argument, NULL, 't'},
    {"time", required_argument, NULL, 'n'},
    {"traditional", no_argument, NULL, 'T'},
    {"version", no_argument, NULL, 'v'},
    {"width", required_argument, NULL, 'w'},
    {0},
};

/* Options that choose a report, or a part of the call graph. */
static const struct choice {
    int letter;
    unsigned product;
    enum filter filter;
    bool excludes;
} choices[] = {
    {'p', PRODUCT_FLAT, FILTER_FLAT, false},
    {'P', PRODUCT_FLAT, FILTER_FLAT, true},
    {'q', PRODUCT_GRAPH, FILTER_GRAPH, false},
    {'Q', PRODUCT_GRAPH, FILTER_GRAPH, true},
    {'B', PRODUCT_GRAPH, FILTER_GRAPH, false},
    {'C', PRODUCT_COUNTS, FILTER_COUNTS, false},
    {'Z', PRODUCT_COUNTS, FILTER_COUNTS, true},
    {'A', PRODUCT_SOURCE, FILTER_SOURCE, false},
    {'J', PRODUCT_SOURCE, FILTER_SOURCE, true},
    {'s', PRODUCT_SUM, FILTERS, false},
    {'i', PRODUCT_INFO, FILTERS, false},
    {'k', 0, FILTER_ARCS, true},
    {'n', 0, FILTER_TIME, false},
    {'N', 0, FILTER_TIME, true},
    {'f', 0, FILTER_GRAPH, false},
    {'e', 0, FILTER_GRAPH, true},
    {'F', 0, FILTER_GRAPH, false},
    {'F', 0, FILTER_TIME, false},
    {'E', 0, FILTER_GRAPH, true},
    {'E', 0, FILTER_TIME, true},
};

static const char *long_name(int letter)
{
    const struct option *option = gprof_long_options;
    while (option->name && option->val != letter)
        option++;
    return option->name;
}

static void choose(struct gprof_options *options, const struct choice *choice, const char *spec)
{
    options->mentioned |= choice->product;
    if (choice->excludes && spec == NULL)
        options->wanted &= ~choice->product;
    else
        options->wanted |= choice->product;
    if (spec) {
        bool is_arc = choice->product == PRODUCT_GRAPH && strchr(spec, '/');
        *VEC_PUSH(options->specs) =
            (struct spec){spec, is_arc ? FILTER_ARCS : choice->filter, choice->excludes};
    }
}

static void add_folders(struct gprof_options *options, const char *list)
{
    while (list && *list) {
        size_t length = strcspn(list, ":");
        *VEC_PUSH(options->source_folders) = intern_span(&options->strings, list, length);
        list += length + (list[length] == ':');
    }
}

static bool parse_number(int letter, const char *text, uint64_t most, uint64_t *number,
                         struct error *error)
{
    char *end = NULL;
    errno = 0;
    *number = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end != '\0')
        return fail(error, "-%c (--%s) takes a whole number, not '%s'", letter, long_name(letter),
                    text);
    if (errno != 0 || *number > most)
        *number = most;
    return true;
}

static void set_flag(struct gprof_options *options, int letter)
{
    const struct {
        int letter;
        bool *flag;
    } flags[] = {
        {'a', &options->no_static},
        {'b', &options->brief},
        {'h', &options->help},
        {'l', &options->by_line},
        {'L', &options->full_paths},
        {'T', &options->traditional},
        {'v', &options->version},
        {'x', &options->all_lines},
        {'y', &options->separate_files},
        {'z', &options->unused},
        {OPTION_NO_DEMANGLE, &options->mangled},
        {OPTION_INLINE_FILES, &options->inline_files},
    };
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (flags[i].letter == letter)
            *flags[i].flag = true;
}

bool gprof_options_apply(struct gprof_options *options, int letter, const char *value,
                         struct error *error)
{
    set_flag(options, letter);
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        if (choices[i].letter == letter)
            choose(options, &choices[i], value);

    switch (letter) {
    case 'I':
        add_folders(options, value);
        return true;
    case 'm':
        return parse_number(letter, value, UINT64_MAX, &options->min_count, error);
    case 't':
        return parse_number(letter, value, UINT32_MAX, &options->table_length, error);
    case 'w':
        return parse_number(letter, value, MAX_WIDTH, &options->width, error);
    case OPTION_DEMANGLE:
        options->mangled = value && strcmp(value, "none") == 0;
        if (!value || options->mangled || !strcmp(value, "auto") || !strcmp(value, "gnu-v3"))
            return true;
        return fail(error, "--demangle=%s is not supported; the styles are auto, gnu-v3 and none",
                    value);
    case 'O':
        if (strcmp(value, "auto") == 0 || strcmp(value, "magic") == 0)
            return true;
        return fail(error, "-O (--file-format) %s is not supported; use GNU gprof for it", value);
    case 'c':
    case 'd':
    case 'r':
    case 'R':
    case 'S':
        return fail(error, "-%c (--%s) is not supported; use GNU gprof for it", letter,
                    long_name(letter));
    default:
        return true;
    }
}

void gprof_options_init(struct gprof_options *options)
{
    *options = (struct gprof_options){.width = 80, .min_count = 1, .table_length = 10};
}

void gprof_options_finish(struct gprof_options *options, int count, char **operands)
{
    options->executable = count > 0 ? operands[0] : "a.out";
    for (int i = 1; i < count; i++)
        *VEC_PUSH(options->files) = operands[i];
    if (options->files.count == 0)
        *VEC_PUSH(options->files) = "gmon.out";
    add_folders(options, getenv("GPROF_PATH"));
}

void gprof_options_deinit(struct gprof_options *options)
{
    strings_deinit(&options->strings);
    VEC_FREE(options->files);
    VEC_FREE(options->specs);
    VEC_FREE(options->source_folders);
}
