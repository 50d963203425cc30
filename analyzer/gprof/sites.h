/* What samples and calls are charged to: an executable's functions, or in line
 * mode its runs of code from one source line. */
#ifndef SFPROF_GPROF_SITES_H
#define SFPROF_GPROF_SITES_H

#include "gprof/options.h"
#include "symbols/binary.h"

struct site {
    const char *name; /* as linked, without the suffix of a clone or piece */
    uint64_t address;
    bool local;
    bool interior; /* a line, and not a function's entry */
    bool located;  /* whether `file` and `line` have been looked up: use site_located */
    const char *file;
    uint32_t line;
};

/* The code in [start, end). */
struct span {
    uint64_t start;
    uint64_t end;
    uint32_t site;
    uint32_t entry; /* the site that calls to it count for */
    enum symbol_kind kind;
};

struct sites {
    struct binary *binary;
    struct strings *pool;
    VEC(struct site) all;
    VEC(struct span) spans; /* by address, and disjoint */
    uint32_t unknown;       /* the site for code that has no symbol */
};

/* `pool` is the binary's. */
void sites_init(struct sites *sites, struct binary *binary, struct strings *pool,
                const struct gprof_options *options);
void sites_deinit(struct sites *sites);

/* The index of the first span that ends after an address; their count if none does. */
uint32_t sites_span_from(const struct sites *sites, uint64_t address);
/* The span that holds an address, or NULL. */
const struct span *sites_span_at(const struct sites *sites, uint64_t address);

/* A site, with its file and line if the executable gives them. */
const struct site *site_located(struct sites *sites, uint32_t index);
/* Its name with C++ demangled. Fortran's stay as linked, as in GNU gprof. */
const char *site_demangled(struct sites *sites, uint32_t index);

/* Cuts the spans at each change of source line. */
void sites_split_lines(struct sites *sites);

#endif
