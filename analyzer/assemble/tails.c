#include "assemble/tails.h"

#include "model/libraries.h"

static struct spot entry_of(const struct catalog *catalog, uint32_t module,
                            const struct routine *routine)
{
    return catalog_spot(catalog, routine ? (struct address){module, routine->start}
                                         : (struct address){NONE, 0});
}

struct spot spot_target(const struct catalog *catalog, struct spot spot, uint32_t other)
{
    struct target target = spot.site->target;
    if (target.import == NULL)
        return entry_of(catalog, spot.module,
                        target.address ? names_routine(spot.names, target.address) : NULL);
    const struct routine *own = names_exported(spot.names, target.import);
    const struct names *names = &catalog->store->modules[other];
    if (own || names->library)
        return entry_of(catalog, spot.module, own);
    return entry_of(catalog, other, names_exported(names, target.import));
}

struct spot spot_exit(const struct catalog *catalog, struct spot spot, uint32_t which)
{
    return catalog_spot(catalog, (struct address){spot.module, spot.routine->exits.items[which]});
}

struct search {
    const struct catalog *catalog;
    struct spot goal;
    struct map visited;
};

/* A function's cold piece is as good as the function. */
static bool is_goal(const struct search *search, struct spot spot)
{
    const struct routine *goal = search->goal.routine;
    return spot.routine == goal ||
           (spot.module == search->goal.module && goal->name && spot.routine->name == goal->name);
}

/* A library may pass a call on to any of its functions, so any import may lead to one. */
static bool enters_library(const struct search *search, struct spot jump)
{
    return jump.site->target.import && search->goal.names->library;
}

static bool leads_to_goal(struct search *search, struct spot jump, int depth)
{
    struct spot target = spot_target(search->catalog, jump, search->goal.module);
    if (target.site == NULL)
        return enters_library(search, jump);
    if (is_goal(search, target))
        return true;
    uint32_t *visited = map_slot(&search->visited, (uintptr_t)target.routine, 0);
    if (*visited != NONE || depth == MAX_TAILS)
        return false;
    *visited = 0;
    for (uint32_t i = 0; i < target.routine->exits.count; i++)
        if (leads_to_goal(search, spot_exit(search->catalog, target, i), depth + 1))
            return true;
    return false;
}

/* Counts the jumps by which a routine may have gone on to the goal, and gives the last. They count
 * as none if they differ in target. */
static uint32_t choose_exit(struct search *search, struct spot entry, struct spot *chosen)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < entry.routine->exits.count; i++) {
        struct spot jump = spot_exit(search->catalog, entry, i);
        map_deinit(&search->visited);
        *map_slot(&search->visited, (uintptr_t)entry.routine, 0) = 0;
        if (!leads_to_goal(search, jump, 0))
            continue;
        if (count++ > 0 && (jump.site->target.address != chosen->site->target.address ||
                            jump.site->target.import != chosen->site->target.import))
            return 0;
        *chosen = jump;
    }
    return count;
}

void find_tails(const struct catalog *catalog, struct spot call, struct spot callee,
                struct tails *tails)
{
    tails->count = 0;
    tails->import = NULL;
    struct search search = {.catalog = catalog, .goal = callee};
    while (tails->count < MAX_TAILS) {
        struct spot target = spot_target(catalog, call, callee.module);
        if (target.site == NULL) {
            /* Nothing outside a library can call its local functions. The loader's stand in while
             * it binds the import. */
            if (enters_library(&search, call) && callee.routine->local &&
                !is_loader(catalog_module_name(catalog, callee.module)))
                tails->import = call.site->target.import;
            break;
        }
        if (is_goal(&search, target))
            break;
        uint32_t exits = choose_exit(&search, target, &call);
        tails->left[tails->count].exact = exits == 1;
        tails->left[tails->count++].spot = exits == 1 ? call : target;
        if (exits == 0)
            break;
    }
    map_deinit(&search.visited);
}
