#include "gprof/specs.h"

#include <ctype.h>
#include <string.h>

/* NULL and 0 match anything. */
struct pattern {
    const char *whole; /* tried as a C++ or nested function's name too, colons, dots and all */
    const char *file;
    const char *name;
    uint32_t line;
};

static struct pattern parse_pattern(struct strings *pool, const char *text)
{
    struct pattern pattern = {.whole = text};
    const char *colon = strchr(text, ':');
    if (colon && colon[1] != ':') {
        pattern.file = colon > text ? intern_span(pool, text, (size_t)(colon - text)) : NULL;
        text = colon + 1;
    } else if (strchr(text, '.')) {
        pattern.file = text;
        text = "";
    }
    if (isdigit((unsigned char)*text))
        pattern.line = (uint32_t)strtoul(text, NULL, 10);
    else if (*text)
        pattern.name = text;
    return pattern;
}

/* A C++ function answers to its linked name, and to its own with or without parameters. */
static bool has_name(struct sites *sites, uint32_t site, const char *name)
{
    if (strcmp(sites->all.items[site].name, name) == 0)
        return true;
    const char *plain = site_demangled(sites, site);
    return starts_with(plain, name) && (plain[strlen(name)] == '\0' || plain[strlen(name)] == '(');
}

static bool has_file(const char *path, const char *file)
{
    if (path == NULL || !ends_with(path, file))
        return false;
    size_t before = strlen(path) - strlen(file);
    return before == 0 || path[before - 1] == '/';
}

static bool matches(struct sites *sites, uint32_t index, const struct pattern *pattern)
{
    if (pattern->file && has_name(sites, index, pattern->whole))
        return true;
    if (pattern->name && !has_name(sites, index, pattern->name))
        return false;
    if (pattern->file && !has_file(site_located(sites, index)->file, pattern->file))
        return false;
    return pattern->line == 0 || site_located(sites, index)->line == pattern->line;
}

/* A flag for each site, which the caller frees; or NULL if none matches. */
static bool *match_all(struct sites *sites, const char *text, struct profile *profile)
{
    struct pattern pattern = parse_pattern(sites->pool, text);
    bool *found = allocate(sites->all.count, sizeof *found);
    bool any = false;
    for (uint32_t i = 0; i < sites->all.count; i++) {
        found[i] = matches(sites, i, &pattern);
        any |= found[i];
    }
    if (any)
        return found;
    free(found);
    profile_warn(profile, "'%s' matches no function%s, and is ignored", text,
                 pattern.file || pattern.line ? " (files and lines need -g; lines also -l)" : "");
    return NULL;
}

static bool add_arc_spec(struct specs *specs, struct sites *sites, const struct spec *spec,
                         struct profile *profile)
{
    const char *slash = strchrnul(spec->text, '/');
    const char *from = intern_span(sites->pool, spec->text, (size_t)(slash - spec->text));
    if (*slash == '\0') {
        profile_warn(profile, "'%s' is not FROM/TO, and is ignored", spec->text);
        return false;
    }
    struct arc_spec arc = {match_all(sites, from, profile), match_all(sites, slash + 1, profile),
                           spec->excludes};
    if (arc.callers == NULL || arc.callees == NULL) {
        free(arc.callers);
        free(arc.callees);
        return false;
    }
    *VEC_PUSH(specs->arcs) = arc;
    return true;
}

static bool add_site_spec(struct specs *specs, struct sites *sites, const struct spec *spec,
                          struct profile *profile)
{
    AUTO_FREE bool *found = match_all(sites, spec->text, profile);
    uint8_t *marks = spec->excludes ? specs->excluded : specs->included;
    for (uint32_t i = 0; found && i < sites->all.count; i++)
        marks[i] |= found[i] << spec->filter;
    return found != NULL;
}

/* A static executable holds the call counter, whose time is no part of the program's. */
static void exclude_profiler(struct specs *specs, const struct sites *sites)
{
    static const char *const names[] = {
        "mcount", "_mcount", "__mcount", "__mcount_internal", "__fentry__", "__mcleanup",
    };
    VEC_EACH (site, sites->all)
        for (size_t i = 0; i < COUNT_OF(names); i++)
            if (strcmp(site->name, names[i]) == 0)
                specs->excluded[VEC_INDEX(sites->all, site)] =
                    1 << FILTER_FLAT | 1 << FILTER_GRAPH | 1 << FILTER_TIME;
}

void specs_init(struct specs *specs, struct sites *sites, const struct gprof_options *options,
                struct profile *profile)
{
    *specs = (struct specs){
        .included = allocate(sites->all.count, sizeof *specs->included),
        .excluded = allocate(sites->all.count, sizeof *specs->excluded),
    };
    exclude_profiler(specs, sites);
    VEC_EACH (spec, options->specs) {
        bool matched = (spec->filter == FILTER_ARCS ? add_arc_spec : add_site_spec)(specs, sites,
                                                                                    spec, profile);
        if (matched && !spec->excludes)
            specs->narrowed |= 1U << spec->filter;
    }
}

void specs_deinit(struct specs *specs)
{
    free(specs->included);
    free(specs->excluded);
    VEC_EACH (arc, specs->arcs) {
        free(arc->callers);
        free(arc->callees);
    }
    VEC_FREE(specs->arcs);
}

bool specs_pass(const struct specs *specs, enum filter filter, uint32_t site, bool inherited)
{
    unsigned bit = 1U << filter;
    if (specs->included[site] & bit)
        return true;
    return !(specs->excluded[site] & bit) && (inherited || !(specs->narrowed & bit));
}

bool specs_pass_arc(const struct specs *specs, uint32_t caller, uint32_t callee)
{
    bool pass = !(specs->narrowed & 1U << FILTER_ARCS);
    VEC_EACH (arc, specs->arcs) {
        if (caller == NONE || !arc->callers[caller] || !arc->callees[callee])
            continue;
        if (!arc->excludes)
            return true;
        pass = false;
    }
    return pass;
}
