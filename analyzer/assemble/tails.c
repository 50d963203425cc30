#include "assemble/tails.h"

#include "model/libraries.h"

#include <string.h>

static struct code_site entry_of(const struct catalog *catalog, uint32_t module,
                                 const struct routine *routine)
{
    return catalog_code_site(catalog, routine ? (struct address){module, routine->start}
                                              : (struct address){NONE, 0});
}

static struct code_site exported(const struct catalog *catalog, uint32_t module, const char *name)
{
    return entry_of(catalog, module, names_exported(&catalog->store->modules[module], name));
}

static struct code_site bound_to(const struct catalog *catalog, struct code_site code_site,
                                 uint32_t other)
{
    struct target target = code_site.site->target;
    if (target.import == NULL)
        return entry_of(catalog, code_site.module,
                        target.address ? names_routine(code_site.names, target.address) : NULL);
    struct code_site none = entry_of(catalog, NONE, NULL);
    struct code_site found = exported(catalog, code_site.module, target.import);
    if (found.site)
        return found;
    found = exported(catalog, other, target.import);
    if (found.site)
        return found.names->library ? none : found;
    VEC_EACH (module, catalog->store->neighbours[code_site.module]) {
        struct code_site candidate = exported(catalog, *module, target.import);
        if (candidate.site && found.site)
            return none;
        found = candidate.site ? candidate : found;
    }
    return found;
}

struct code_site code_site_target(const struct catalog *catalog, struct code_site code_site,
                                  uint32_t other)
{
    struct code_site target = bound_to(catalog, code_site, other);
    return target.site && target.routine->indirect ? entry_of(catalog, NONE, NULL) : target;
}

bool code_site_is_indirect(const struct catalog *catalog, struct code_site code_site,
                           uint32_t other)
{
    struct code_site target = bound_to(catalog, code_site, other);
    return target.site ? target.routine->indirect : code_site.site->target.import == NULL;
}

struct code_site code_site_exit(const struct catalog *catalog, struct code_site code_site,
                                uint32_t which)
{
    return catalog_code_site(
        catalog, (struct address){code_site.module, code_site.routine->exits.items[which]});
}

struct search {
    const struct catalog *catalog;
    struct code_site goal;
    struct map visited;
    bool blind; /* a jump to where is not known is taken to lead to the goal */
};

/* A function's cold piece is as good as the function. */
static bool is_goal(const struct search *search, struct code_site code_site)
{
    const struct routine *goal = search->goal.routine;
    return code_site.routine == goal || (code_site.module == search->goal.module && goal->name &&
                                         code_site.routine->name == goal->name);
}

/* A library may pass a call on to any of its functions, so any import may lead to one. Those of
 * OpenMP are known by their names. */
static bool enters_library(const struct search *search, struct code_site jump)
{
    static const char *const openmp[] = {"GOMP_", "GOACC_", "__kmpc_", "kmp_",
                                         "omp_",  "acc_",   NULL};
    const char *import = jump.site->target.import;
    return import && search->goal.names->library &&
           (starts_with_any(import, openmp) ||
            !is_openmp_runtime(catalog_module_name(search->catalog, search->goal.module)));
}

/* Whether the goal is on the way to an import: its stub, or the loader that binds it. */
static bool stops_short(const struct search *search, struct code_site jump)
{
    const char *import = jump.site->target.import;
    const char *goal = search->goal.routine->name;
    return import && (is_loader(catalog_module_name(search->catalog, search->goal.module)) ||
                      (jump.module == search->goal.module && goal && starts_with(goal, import) &&
                       strcmp(goal + strlen(import), "@plt") == 0));
}

static bool leads_to_goal(struct search *search, struct code_site jump, int depth)
{
    if (stops_short(search, jump))
        return true;
    struct code_site target = code_site_target(search->catalog, jump, search->goal.module);
    if (target.site == NULL || target.names->library)
        return search->blind || enters_library(search, jump);
    if (is_goal(search, target))
        return true;
    uint32_t *visited = map_slot(&search->visited, (uintptr_t)target.routine, 0);
    if (*visited != NONE || depth == MAX_TAILS)
        return false;
    *visited = 0;
    for (uint32_t i = 0; i < target.routine->exits.count; i++)
        if (leads_to_goal(search, code_site_exit(search->catalog, target, i), depth + 1))
            return true;
    return false;
}

/* Counts the jumps by which a routine may have gone on to the goal, and gives the last. Gives NONE
 * if they differ in target. */
static uint32_t choose_exit(struct search *search, struct code_site entry, struct code_site *chosen)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < entry.routine->exits.count; i++) {
        struct code_site jump = code_site_exit(search->catalog, entry, i);
        map_deinit(&search->visited);
        *map_slot(&search->visited, (uintptr_t)entry.routine, 0) = 0;
        if (!leads_to_goal(search, jump, 0))
            continue;
        if (count++ > 0 && (jump.site->target.address != chosen->site->target.address ||
                            jump.site->target.import != chosen->site->target.import))
            return NONE;
        *chosen = jump;
    }
    return count;
}

void find_tails(const struct catalog *catalog, struct code_site call, struct code_site callee,
                struct tails *tails)
{
    tails->count = 0;
    tails->import = NULL;
    struct search search = {.catalog = catalog, .goal = callee};
    while (tails->count < MAX_TAILS && !stops_short(&search, call)) {
        struct code_site target = code_site_target(catalog, call, callee.module);
        if (target.site == NULL) {
            /* Nothing outside a library can call its local functions. */
            if (enters_library(&search, call) && callee.routine->local)
                tails->import = call.site->target.import;
            break;
        }
        if (is_goal(&search, target))
            break;
        search.blind = false;
        uint32_t exits = choose_exit(&search, target, &call);
        search.blind = exits == 0;
        if (search.blind)
            exits = choose_exit(&search, target, &call);
        tails->left[tails->count].exact = exits == 1;
        tails->left[tails->count++].code_site = exits == 1 ? call : target;
        if (exits == 0 || exits == NONE)
            break;
    }
    map_deinit(&search.visited);
}
