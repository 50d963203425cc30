/* GNU gprof's command line. */
#ifndef SFPROF_GPROF_OPTIONS_H
#define SFPROF_GPROF_OPTIONS_H

#include "base/error.h"
#include "base/strings.h"

#include <getopt.h>

enum product {
    PRODUCT_FLAT = 1 << 0,
    PRODUCT_GRAPH = 1 << 1,
    PRODUCT_COUNTS = 1 << 2,
    PRODUCT_SOURCE = 1 << 3,
    PRODUCT_SUM = 1 << 4,
    PRODUCT_INFO = 1 << 5,
};

/* What a spec chooses from. */
enum filter {
    FILTER_FLAT,
    FILTER_GRAPH,
    FILTER_COUNTS,
    FILTER_SOURCE,
    FILTER_TIME,
    FILTER_ARCS,
    FILTERS
};

struct spec {
    const char *text;
    enum filter filter;
    bool excludes;
};

struct gprof_options {
    struct strings strings;
    const char *executable;
    VEC(const char *) files;

    unsigned wanted;    /* products; with none, the files decide */
    unsigned mentioned; /* products that an option asked for or turned down */
    VEC(struct spec) specs;
    VEC(const char *) source_folders;

    bool help;
    bool version;
    bool brief;
    bool unused;
    bool traditional;
    bool no_static;
    bool by_line;
    bool full_paths;
    bool inline_files;
    bool mangled;
    bool all_lines;
    bool separate_files;
    uint64_t width;
    uint64_t min_count;
    uint64_t table_length;
};

extern const char gprof_usage[];
extern const char gprof_short_options[];
extern const struct option gprof_long_options[];

void gprof_options_init(struct gprof_options *options);
/* Takes one option as getopt_long gives it. Values and operands must outlive the options. */
bool gprof_options_apply(struct gprof_options *options, int letter, const char *value,
                         struct error *error);
/* Takes the operands, and the environment. */
void gprof_options_finish(struct gprof_options *options, int count, char **operands);
void gprof_options_deinit(struct gprof_options *options);

#endif
