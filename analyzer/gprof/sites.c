#include "gprof/sites.h"

#include "model/profile.h"
#include "symbols/naming.h"

#include <string.h>

/* A shorter gap after a function is padding. A longer one may hold code, such as the PLT. */
enum { MAX_PADDING = 15 };
/* In symbols, from an OpenMP body back to its function. */
enum { MAX_HOST_DISTANCE = 100 };

/* The function that a clone or piece comes from, or the name itself. Unlike symbol_origin
 * it keeps the suffixes that tell two functions apart, as in inner.0 and f.lto_priv.1. */
static const char *origin_of(struct strings *pool, const char *name)
{
    static const char *const suffixes[] = {
        ".isra.", ".constprop.", ".clone.", ".specialized.", ".part.", ".cold", "._omp_", NULL,
    };
    for (const char *dot = strchr(name + 1, '.'); dot; dot = strchr(dot + 1, '.'))
        if (starts_with_any(dot, suffixes))
            return intern_span(pool, name, (size_t)(dot - name));
    return name;
}

/* Clang's OpenMP bodies (.omp_outlined.) follow their function, which only debug
 * information names. Gives the index of its symbol, or else the body's own. */
static size_t host_of(struct binary *binary, const struct symbol *symbols, size_t body)
{
    struct location locations[MAX_LOCATIONS];
    binary_locations(binary, symbols[body].start, locations);
    const char *function = locations[0].function;
    for (size_t i = body; i-- > 0 && body - i <= MAX_HOST_DISTANCE;) {
        binary_locations(binary, symbols[i].start, locations);
        if (symbols[i].name[0] != '.' && locations[0].function == function)
            return i;
    }
    return body;
}

static uint32_t add_site(struct sites *sites, const char *name, const struct symbol *symbol)
{
    *VEC_PUSH(sites->all) =
        (struct site){.name = name, .address = symbol->start, .local = symbol->local};
    return sites->all.count - 1;
}

/* Where a symbol's function is kept in a map: static functions of one name differ in file. */
static uint32_t *slot_of(struct sites *sites, struct map *functions, const char *origin,
                         const struct symbol *symbol)
{
    struct location locations[MAX_LOCATIONS];
    binary_locations(sites->binary, symbol->start, locations);
    return map_slot(functions, (uintptr_t)origin, (uintptr_t)locations[0].declared_file);
}

/* Gives each symbol a site: its own, or for a clone or piece that of its function.
 * The caller frees the result. */
static uint32_t *assign_sites(struct sites *sites, const struct symbol *symbols, size_t count)
{
    enum { AMBIGUOUS = NONE - 1 };
    uint32_t *assigned = allocate(count, sizeof *assigned);
    AUTO_FREE const char **origins = allocate(count, sizeof *origins);
    struct map has_parts = {0};
    for (size_t i = 0; i < count; i++) {
        size_t host = starts_with(symbols[i].name, ".omp") ? host_of(sites->binary, symbols, i) : i;
        origins[i] = origin_of(sites->pool, symbols[host].name);
        if (origins[i] != symbols[i].name)
            *map_slot(&has_parts, (uintptr_t)origins[i], 0) = 1;
    }

    struct map functions = {0};
    for (size_t i = 0; i < count; i++) {
        if (origins[i] != symbols[i].name)
            continue;
        assigned[i] = add_site(sites, origins[i], &symbols[i]);
        if (map_get(&has_parts, (uintptr_t)origins[i], 0) != NONE) {
            uint32_t *slot = slot_of(sites, &functions, origins[i], &symbols[i]);
            *slot = *slot == NONE ? assigned[i] : AMBIGUOUS;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (origins[i] == symbols[i].name)
            continue;
        uint32_t *slot = slot_of(sites, &functions, origins[i], &symbols[i]);
        if (*slot == NONE)
            *slot = add_site(sites, origins[i], &symbols[i]);
        assigned[i] = *slot == AMBIGUOUS ? add_site(sites, symbols[i].name, &symbols[i]) : *slot;
    }
    map_deinit(&has_parts);
    map_deinit(&functions);
    return assigned;
}

static void add_spans(struct sites *sites, bool no_static)
{
    size_t count = 0;
    const struct symbol *symbols = binary_symbols(sites->binary, &count);
    AUTO_FREE uint32_t *assigned = assign_sites(sites, symbols, count);
    uint32_t global = NONE;
    for (size_t i = 0; i < count; i++) {
        struct span span = {symbols[i].start, symbols[i].end, assigned[i], 0, symbols[i].kind};
        if (i + 1 < count &&
            (symbols[i + 1].start < span.end || symbols[i + 1].start - span.end <= MAX_PADDING))
            span.end = symbols[i + 1].start;
        struct site *site = &sites->all.items[span.site];
        if (site->name == symbols[i].name)
            span.kind = SYMBOL_WHOLE;
        if (!symbols[i].local)
            global = span.site;
        else if (no_static && site->local)
            span.site = global;
        span.entry = span.site;
        if (span.site != NONE && span.start < span.end)
            *VEC_PUSH(sites->spans) = span;
    }
}

/* Drops the sites that have no code, and puts the rest in order of address. */
static void renumber(struct sites *sites)
{
    __typeof__(sites->all) old = sites->all;
    AUTO_FREE uint32_t *numbers = allocate(old.count, sizeof *numbers); /* from 1 */
    sites->all = (__typeof__(old)){0};
    VEC_EACH (span, sites->spans) {
        uint32_t *references[] = {&span->entry, &span->site};
        for (size_t i = 0; i < COUNT_OF(references); i++) {
            uint32_t *number = &numbers[*references[i]];
            if (*number == 0) {
                *VEC_PUSH(sites->all) = old.items[*references[i]];
                *number = sites->all.count;
            }
            *references[i] = *number - 1;
        }
    }
    VEC_FREE(old);
}

void sites_init(struct sites *sites, struct binary *binary, struct strings *pool,
                const struct gprof_options *options)
{
    *sites = (struct sites){.binary = binary, .pool = pool};
    add_spans(sites, options->no_static);
    if (options->by_line)
        sites_split_lines(sites);
    renumber(sites);
    sites->unknown = sites->all.count;
    *VEC_PUSH(sites->all) = (struct site){.name = MARK_UNKNOWN, .located = true};
}

void sites_deinit(struct sites *sites)
{
    VEC_FREE(sites->all);
    VEC_FREE(sites->spans);
}

uint32_t sites_span_from(const struct sites *sites, uint64_t address)
{
    uint32_t first = 0;
    for (uint32_t end = sites->spans.count; first < end;) {
        uint32_t middle = first + (end - first) / 2;
        if (sites->spans.items[middle].end <= address)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

const struct span *sites_span_at(const struct sites *sites, uint64_t address)
{
    uint32_t index = sites_span_from(sites, address);
    bool inside = index < sites->spans.count && sites->spans.items[index].start <= address;
    return inside ? &sites->spans.items[index] : NULL;
}

const struct site *site_located(struct sites *sites, uint32_t index)
{
    struct site *site = &sites->all.items[index];
    if (!site->located) {
        struct location locations[MAX_LOCATIONS];
        binary_locations(sites->binary, site->address, locations);
        site->file = locations[0].line ? locations[0].file : NULL;
        site->line = locations[0].line;
        site->located = true;
    }
    return site;
}

const char *site_demangled(struct sites *sites, uint32_t index)
{
    const char *name = sites->all.items[index].name;
    return starts_with(name, "_Z") ? demangle(sites->pool, name) : name;
}
