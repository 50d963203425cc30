/* Tarjan's algorithm, with no recursion: a chain of calls may be as long as the program.
 *
 * The search starts from functions in order of address and takes later arcs first. That
 * reaches each cycle at the member by which GNU gprof numbers it. */
#include "gprof/components.h"

#include <string.h>

struct visit {
    uint32_t number; /* from 1, in order of reaching; NONE once in a component */
    uint32_t lowest; /* of the numbers that can be reached from here */
    uint32_t arc;    /* the next to follow */
    uint32_t parent;
    uint32_t depth; /* in `open` */
};

struct search {
    const struct profile *profile;
    struct components *components;
    struct visit *visits;
    VEC(uint32_t) open; /* reached, and in no component yet */
    uint32_t reached;
};

static struct arc_lists list_arcs(const struct profile *profile, bool by_caller)
{
    struct arc_lists lists = {allocate(profile->functions.count, sizeof *lists.first),
                              allocate(profile->arcs.count, sizeof *lists.next)};
    memset(lists.first, 0xff, profile->functions.count * sizeof *lists.first);
    VEC_EACH (arc, profile->arcs) {
        uint32_t owner = by_caller ? arc->caller : arc->callee;
        if (owner == NONE)
            continue;
        lists.next[VEC_INDEX(profile->arcs, arc)] = lists.first[owner];
        lists.first[owner] = VEC_INDEX(profile->arcs, arc);
    }
    return lists;
}

static uint32_t enter(struct search *search, uint32_t function, uint32_t parent)
{
    search->reached++;
    search->visits[function] = (struct visit){
        .number = search->reached,
        .lowest = search->reached,
        .arc = search->components->callees.first[function],
        .parent = parent,
        .depth = search->open.count,
    };
    *VEC_PUSH(search->open) = function;
    return function;
}

static void close_component(struct search *search, uint32_t depth)
{
    struct components *components = search->components;
    uint32_t start = components->functions.count;
    for (uint32_t i = depth; i < search->open.count; i++) {
        *VEC_PUSH(components->functions) = search->open.items[i];
        search->visits[search->open.items[i]].number = NONE;
    }
    search->open.count = depth;
    *VEC_PUSH(components->all) = (struct component){start, components->functions.count};
}

static void lower(struct visit *visit, uint32_t number)
{
    if (number < visit->lowest)
        visit->lowest = number;
}

static void search_from(struct search *search, uint32_t root)
{
    for (uint32_t function = enter(search, root, NONE); function != NONE;) {
        struct visit *visit = &search->visits[function];
        if (visit->arc != NONE) {
            uint32_t callee = search->profile->arcs.items[visit->arc].callee;
            visit->arc = search->components->callees.next[visit->arc];
            if (search->visits[callee].number == 0)
                function = enter(search, callee, function);
            else
                lower(visit, search->visits[callee].number);
            continue;
        }
        if (visit->lowest == visit->number)
            close_component(search, visit->depth);
        else
            lower(&search->visits[visit->parent], visit->lowest);
        function = visit->parent;
    }
}

void components_init(struct components *components, const struct profile *profile)
{
    *components = (struct components){
        .callers = list_arcs(profile, false),
        .callees = list_arcs(profile, true),
    };
    struct search search = {
        .profile = profile,
        .components = components,
        .visits = allocate(profile->functions.count, sizeof *search.visits),
    };
    for (uint32_t function = 0; function < profile->functions.count; function++)
        if (search.visits[function].number == 0)
            search_from(&search, function);
    free(search.visits);
    VEC_FREE(search.open);
}

void components_deinit(struct components *components)
{
    free(components->callers.first);
    free(components->callers.next);
    free(components->callees.first);
    free(components->callees.next);
    VEC_FREE(components->functions);
    VEC_FREE(components->all);
}
