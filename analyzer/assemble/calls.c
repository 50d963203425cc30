/* The calls of functions, arcs and lines, from what the hook counted.
 *
 * The hook sees a return address and a callee. After a tail call that return address is not the
 * caller's, so all that was counted under one call site is looked at together: a callee's caller is
 * the site itself, or a routine that ran under it and jumps to the callee. An arc's count is exact
 * only if there is one such function. */
#include "assemble/assembly.h"
#include "assemble/tails.h"
#include "model/libraries.h"

/* The calls of one pair, over all processes. */
struct total {
    struct address from;
    struct address to;
    uint64_t calls;
};
typedef VEC(struct total) counts;

/* A way into a routine. */
struct way {
    const struct routine *into; /* NULL for a jump through a pointer */
    struct code_site from;
};

struct group {
    struct catalog *catalog;
    struct code_site call;
    struct map members; /* the routines that may have run under the call */
    VEC(struct code_site) pending;
    VEC(struct way) ways;
};

static int by_addresses(const void *left, const void *right)
{
    const struct total *one = left;
    const struct total *other = right;
    int order = COMPARE(one->from.module, other->from.module);
    order = order ? order : COMPARE(one->from.offset, other->from.offset);
    order = order ? order : COMPARE(one->to.module, other->to.module);
    return order ? order : COMPARE(one->to.offset, other->to.offset);
}

static counts sort_counts(const struct recording *recording, const uint64_t *calls)
{
    counts merged = {0};
    VEC_EACH (addresses, recording->call_pairs) {
        uint64_t sum = calls[VEC_INDEX(recording->call_pairs, addresses)];
        if (sum > 0)
            *VEC_PUSH(merged) = (struct total){addresses->from, addresses->to, sum};
    }
    VEC_SORT(merged, by_addresses);
    return merged;
}

static void add_member(struct group *group, struct code_site code_site)
{
    uint32_t *slot = map_slot(&group->members, (uintptr_t)code_site.routine, 0);
    if (*slot == NONE && code_site.routine->exits.count > 0)
        *VEC_PUSH(group->pending) = code_site;
    *slot = 0;
}

/* A hooked routine that was not counted here did not run. One with no hook may have. */
static void follow(struct group *group, struct code_site jump, uint32_t other_module)
{
    struct code_site target = code_site_target(group->catalog, jump, other_module);
    if (target.site) {
        *VEC_PUSH(group->ways) = (struct way){target.routine, jump};
        if (!target.routine->hooked)
            add_member(group, target);
    } else if (code_site_is_indirect(group->catalog, jump, other_module)) {
        *VEC_PUSH(group->ways) = (struct way){NULL, jump};
    }
}

static void find_ways(struct group *group, const struct total *first, const struct total *end)
{
    uint32_t other_module = group->call.module;
    for (const struct total *count = first; count < end; count++) {
        struct code_site callee = catalog_code_site(group->catalog, count->to);
        if (callee.site == NULL)
            continue;
        add_member(group, callee);
        if (callee.module != group->call.module)
            other_module = callee.module;
    }
    if (group->call.site)
        follow(group, group->call, other_module);
    while (group->pending.count > 0) {
        struct code_site member = group->pending.items[--group->pending.count];
        for (uint32_t i = 0; i < member.routine->exits.count; i++)
            follow(group, code_site_exit(group->catalog, member, i),
                   other_module == NONE ? member.module : other_module);
    }
}

static uint32_t caller_at(struct catalog *catalog, struct code_site code_site, bool of_main)
{
    if (code_site.site == NULL || is_startup(catalog, code_site) ||
        (of_main && is_glibc(catalog_module_name(catalog, code_site.module))))
        return NONE;
    return catalog_function(catalog, code_site, innermost(code_site));
}

/* A jump within one function, to its cold piece and back, is no call. */
static bool is_call_into(const struct way *way, const struct routine *into,
                         const struct group *group)
{
    return way->into == into &&
           (way->from.site == group->call.site || into == NULL ||
            way->from.routine->name != into->name || way->from.routine->kind == SYMBOL_WHOLE);
}

static void add_count(struct group *group, struct code_site callee, uint64_t calls)
{
    struct catalog *catalog = group->catalog;
    struct profile *profile = catalog->profile;
    uint32_t function = catalog_function(catalog, callee, 0);
    profile->functions.items[function].calls += calls;

    VEC(struct code_site) sources = {0};
    VEC_EACH (way, group->ways)
        if (is_call_into(way, callee.routine, group))
            *VEC_PUSH(sources) = way->from;
    const struct site *call = group->call.site;
    bool from_body = sources.count > 0 && sources.items[0].routine->kind == SYMBOL_OPENMP;
    if (!from_body &&
        (call == NULL || code_site_is_indirect(catalog, group->call, callee.module))) {
        *VEC_PUSH(sources) =
            group->call; /* a call through a pointer may reach all but a body's callee */
    } else if (sources.count == 0) {
        VEC_EACH (way, group->ways)
            if (is_call_into(way, NULL, group))
                *VEC_PUSH(sources) = way->from;
    }
    if (sources.count == 0)
        *VEC_PUSH(sources) = group->call;

    bool of_main = callee.routine->name == intern(&profile->strings, "main");
    uint32_t first = caller_at(catalog, sources.items[0], of_main);
    bool certain = true;
    VEC_EACH (source, sources)
        certain = certain && caller_at(catalog, *source, of_main) == first;
    VEC_EACH (source, sources) {
        uint32_t index = catalog_arc(catalog, caller_at(catalog, *source, of_main), function);
        struct arc *arc = &profile->arcs.items[index];
        arc->counted = arc->counted && certain;
        arc->calls += certain && source == sources.items ? calls : 0;
    }
    struct code_site only = sources.items[0];
    uint32_t line =
        sources.count == 1 && only.site ? catalog_line(catalog, only, innermost(only)) : NONE;
    if (line != NONE)
        profile->lines.items[line].calls += calls;
    VEC_FREE(sources);
}

static const char *module_path(const struct catalog *catalog, struct address address)
{
    return address.module == NONE
               ? NULL
               : catalog->recording->modules.items[address.module].paths.items[0];
}

static void add_group(struct catalog *catalog, const struct total *first, const struct total *end)
{
    struct group group = {.catalog = catalog, .call = catalog_code_site(catalog, first->from)};
    find_ways(&group, first, end);
    for (const struct total *count = first; count < end; count++) {
        struct code_site callee = catalog_code_site(catalog, count->to);
        if (callee.site == NULL)
            continue;
        *VEC_PUSH(catalog->profile->calls) = (struct call){module_path(catalog, count->from),
                                                           module_path(catalog, count->to),
                                                           count->from.offset + 1,
                                                           count->to.offset,
                                                           count->calls,
                                                           catalog_opener(catalog, group.call)};
        if (callee.routine->kind == SYMBOL_WHOLE)
            add_count(&group, callee, count->calls);
    }
    map_deinit(&group.members);
    VEC_FREE(group.pending);
    VEC_FREE(group.ways);
}

/* The modules whose counts are lower bounds: those of a process that dropped calls, and where its
 * file ends early, any library that it may have gone on to use. */
static struct map find_lossy_modules(const struct catalog *catalog, bool processes_lost)
{
    struct map lossy = {0};
    bool ends_early = false;
    VEC_EACH (image, catalog->recording->images) {
        ends_early |= (image->header.gaps & (SFP_GAP_SPACE | SFP_GAP_STALE)) != 0;
        if (lacks_calls(image))
            VEC_EACH (loaded, image->modules)
                *map_slot(&lossy, (uintptr_t)catalog_module_name(catalog, loaded->module), 0) = 0;
    }
    VEC_EACH (module, catalog->recording->modules)
        if (processes_lost || (ends_early && !module->program))
            *map_slot(&lossy, (uintptr_t)module->name, 0) = 0;
    return lossy;
}

void settle_counts(struct catalog *catalog, bool processes_lost)
{
    struct profile *profile = catalog->profile;
    struct map lossy = find_lossy_modules(catalog, processes_lost);
    for (uint32_t i = 0; i < profile->functions.count; i++) {
        struct function *function = &profile->functions.items[i];
        function->counted = function->calls > 0 && !catalog->uncountable.items[i] &&
                            map_get(&lossy, (uintptr_t)function->module, 0) == NONE;
    }
    VEC_EACH (line, profile->lines)
        if (map_get(&lossy, (uintptr_t)profile->functions.items[line->function].module, 0) != NONE)
            line->calls = 0;
    map_deinit(&lossy);
    VEC_EACH (arc, profile->arcs)
        arc->counted =
            arc->counted && arc->calls > 0 && profile->functions.items[arc->callee].counted;
}

void add_calls(struct catalog *catalog, const uint64_t *calls)
{
    counts merged = sort_counts(catalog->recording, calls);
    for (uint32_t first = 0, end = 0; first < merged.count; first = end) {
        uint64_t from = packed_address(merged.items[first].from);
        while (end < merged.count && packed_address(merged.items[end].from) == from)
            end++;
        add_group(catalog, &merged.items[first], &merged.items[end]);
    }
    VEC_FREE(merged);
}
