#include "names/resolve.h"

#include "base/file.h"
#include "model/libraries.h"
#include "names/remarks.h"
#include "symbols/accesses.h"
#include "symbols/loops.h"
#include "symbols/naming.h"

#include <inttypes.h>

struct resolver {
    struct names *names;
    struct binary *binary;
    struct disassembly code; /* of the routine last met; empty in a library */
    VEC(uint64_t) pending;   /* the targets of calls and jumps */
    uint64_t remarked;       /* the loop last looked up, */
    const char *remark;      /* and its remark */
};

static void add_source(struct resolver *resolver, const char *path)
{
    if (path == NULL || names_has_source(resolver->names, path))
        return;
    bool unchanged = modified_ns(path) <= binary_facts(resolver->binary)->mtime_ns;
    names_add_source(resolver->names,
                     unchanged ? source_as_it_is(path) : (struct source){.path = path});
}

static void describe_step(struct resolver *resolver, const struct step *step, struct site *site)
{
    const struct disassembly *code = &resolver->code;
    if (step->operation == OPERATION_CALL || step_leaves(code, step))
        site->target = step->target;
    if (site->target.address) {
        site->target.address = binary_routine_at(resolver->binary, site->target.address).start;
        *VEC_PUSH(resolver->pending) = site->target.address;
    }
    site->code.widens_float = step->operation == OPERATION_CALL && call_widens_float(code, step);
    const struct step *closing = loop_around(code, step, &site->code.loop);
    site->code.store =
        closing ? store_beside(step_at(code, site->code.loop.start), closing, step)
                : store_beside(code->steps.items, code->steps.items + code->steps.count - 1, step);
    if (closing == NULL || site->code.loop.scalar == 0 || site->code.loop.packed > 0)
        return;
    if (resolver->remarked != site->code.loop.start)
        resolver->remark = find_remark(resolver->binary, resolver->names->pool,
                                       step_at(code, site->code.loop.start), closing);
    resolver->remarked = site->code.loop.start;
    site->code.remark = resolver->remark;
}

/* GCC leaves the call that opens a region on the line before it. The body has the right one. */
static void location_on_region(struct resolver *resolver, const struct step *step,
                               struct location *location)
{
    if (!step->first_argument || !step->target.import ||
        !starts_with(step->target.import, "GOMP_parallel"))
        return;
    struct location body[MAX_LOCATIONS];
    binary_locations(resolver->binary, step->first_argument, body);
    if (body[0].file == location->file)
        location->line = body[0].line;
}

/* The address lies in the routine that `resolver->code` holds. */
static void add_site(struct resolver *resolver, uint32_t routine, uint64_t address)
{
    if (names_site(resolver->names, address))
        return;
    struct location locations[MAX_LOCATIONS];
    struct site site = {.address = address, .routine = routine};
    site.location_count = (uint32_t)binary_locations(resolver->binary, address, locations);
    const struct step *step = step_at(&resolver->code, address);
    if (step) {
        describe_step(resolver, step, &site);
        location_on_region(resolver, step, &locations[site.location_count - 1]);
    }
    for (uint32_t i = 0; i < site.location_count && !resolver->names->library; i++)
        add_source(resolver, locations[i].file);
    names_add_site(resolver->names, site, locations);
}

/* Whether the routine calls the hook, so that its entries are counted. */
static bool calls_hook(struct resolver *resolver)
{
    VEC_EACH (step, resolver->code.steps)
        if (step->operation == OPERATION_CALL && is_hook(step->target.import))
            return true;
    return false;
}

static bool has_namesake(const struct binary *binary, struct symbol symbol)
{
    size_t count = 0;
    const struct symbol *all = binary_symbols(binary, &count);
    for (size_t i = 0; i < count; i++)
        if (all[i].name == symbol.name && all[i].start != symbol.start)
            return true;
    return false;
}

static uint32_t add_routine(struct resolver *resolver, struct symbol symbol)
{
    struct names *names = resolver->names;
    const char *folder = NULL;
    struct routine routine = {
        .start = symbol.start,
        .name = symbol.name ? symbol_origin(names->pool, symbol.name) : NULL,
        .kind = symbol.kind,
        .local = symbol.local,
        .namesake = symbol.local && !names->library && !binary_has_debuginfo(resolver->binary) &&
                    has_namesake(resolver->binary, symbol),
        .indirect = symbol.indirect,
        .hooked = calls_hook(resolver),
        .producer = binary_producer(resolver->binary, symbol.start, &folder),
    };
    /* This reads all of the DWARF, and matters only to counts. */
    if (routine.hooked) {
        struct location locations[MAX_LOCATIONS];
        binary_locations(resolver->binary, symbol.start, locations);
        routine.inlined = binary_inlines(resolver->binary, &locations[0]);
    }
    VEC_EACH (step, resolver->code.steps)
        if (step_leaves(&resolver->code, step))
            *VEC_PUSH(routine.exits) = step->address;

    uint32_t index = names_add_routine(names, routine);
    add_site(resolver, index, symbol.start);
    VEC_EACH (address, names->routines.items[index].exits)
        add_site(resolver, index, *address);
    return index;
}

static void resolve(struct resolver *resolver, uint64_t address)
{
    struct names *names = resolver->names;
    if (names_site(names, address))
        return;
    struct symbol symbol = binary_routine_at(resolver->binary, address);
    if (!names->library && symbol.start != resolver->code.routine.start)
        disassemble(resolver->binary, symbol, &resolver->code);
    const struct routine *known = names_routine(names, symbol.start);
    add_site(resolver, known ? VEC_INDEX(names->routines, known) : add_routine(resolver, symbol),
             address);
}

/* A shared library is the user's if it was built with -pg; or with -g, unless it is a known one or
 * part of an installed Python package. */
static bool is_library(struct binary *binary, const char *path, bool program)
{
    if (program || binary_counts_calls(binary))
        return false;
    return is_system_library(base_name(path)) || python_package(path) ||
           !binary_has_debuginfo(binary);
}

void names_resolve(struct names *names, struct binary *binary, const char *path, bool program,
                   const uint64_t *addresses, size_t count)
{
    /* Lines and inlining inside the system's libraries are not the user's to change, and
     * unpacking glibc's takes longer than a small Flow. */
    names->library = is_library(binary, path, program);
    names->compressed = !is_system_library(base_name(path)) && binary_is_compressed(binary);
    if (names->library)
        binary_ignore_debuginfo(binary);

    struct resolver resolver = {.names = names, .binary = binary};
    for (size_t i = 0; i < count; i++)
        resolve(&resolver, addresses[i]);
    while (resolver.pending.count > 0)
        resolve(&resolver, resolver.pending.items[--resolver.pending.count]);
    VEC_FREE(resolver.pending);
    disassembly_deinit(&resolver.code);
}

void names_add_unknown(struct names *names, const char *name, uint64_t address)
{
    struct location location = {.function =
                                    intern_format(names->pool, "%s+0x%" PRIx64, name, address)};
    uint32_t routine = names_add_routine(names, (struct routine){.start = address, .local = true});
    names_add_site(names,
                   (struct site){.address = address, .routine = routine, .location_count = 1},
                   &location);
}
