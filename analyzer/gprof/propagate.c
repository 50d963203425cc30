/* The call graph's times, from a histogram and call counts alone.
 *
 * A function in no cycle, or a cycle as a whole, is a group. Going down from the roots,
 * each group takes from its callers the fraction of its time that counts, and whether it
 * is shown. Going up from the leaves, it takes its callees' time by its share of their calls. */
#include "gprof/analysis.h"
#include "gprof/components.h"

struct propagation {
    const struct specs *specs;
    const struct arc *arcs;
    struct table *table;
    struct components components;
    /* For each row: */
    uint32_t *group;  /* its own row, or its cycle's */
    uint64_t *calls;  /* of a group, from outside it; lower bounds included */
    double *fraction; /* of its time that counts */
};

#define EACH_MEMBER(member, state, component)                                                      \
    for (__auto_type(member) = (state)->components.functions.items + (component)->start;           \
         (member) < (state)->components.functions.items + (component)->end; (member)++)

static uint32_t first_member(const struct propagation *state, const struct component *component)
{
    return state->components.functions.items[component->start];
}

static int by_first_member(uint32_t left, uint32_t right, const void *context)
{
    const struct propagation *state = context;
    const struct component *all = state->components.all.items;
    return COMPARE(first_member(state, &all[left]), first_member(state, &all[right]));
}

static void add_cycles(struct propagation *state, struct profile *profile)
{
    struct table *table = state->table;
    uint32_t count = state->components.all.count;
    AUTO_FREE uint32_t *order = sorted_indices(count, by_first_member, state);
    uint32_t cycles = 0;
    for (uint32_t i = 0; i < count; i++) {
        const struct component *component = &state->components.all.items[order[i]];
        if (component->end - component->start == 1) {
            state->group[first_member(state, component)] = first_member(state, component);
            continue;
        }
        cycles++;
        EACH_MEMBER(member, state, component)
        {
            profile->functions.items[*member].cycle = table->rows.items[*member].cycle = cycles;
            state->group[*member] = table->rows.count;
            *VEC_PUSH(table->members) = *member;
        }
        VEC_PUSH(table->rows)->cycle = cycles;
    }
}

static bool leaves_group(const struct propagation *state, const struct arc *arc)
{
    return arc->caller == NONE || state->group[arc->caller] != state->group[arc->callee];
}

static void count_calls(struct propagation *state, const struct profile *profile)
{
    VEC_EACH (arc, profile->arcs) {
        uint32_t group = state->group[arc->callee];
        if (leaves_group(state, arc))
            state->calls[group] += arc->calls;
        if (group == arc->callee || arc->caller == arc->callee)
            continue;
        struct table_row *cycle = &state->table->rows.items[group];
        *(leaves_group(state, arc) ? &cycle->calls : &cycle->inner_calls) += arc->calls;
    }
}

static void inherit(struct propagation *state, const struct component *component)
{
    struct table_row *rows = state->table->rows.items;
    const struct arc_lists *callers = &state->components.callers;
    uint32_t group = state->group[first_member(state, component)];
    bool selected = false;
    double fraction = 0;
    EACH_MEMBER(member, state, component)
    {
        for (uint32_t i = callers->first[*member]; i != NONE; i = callers->next[i]) {
            const struct arc *arc = &state->arcs[i];
            if (!leaves_group(state, arc))
                continue;
            /* Unknown code is like a function that no spec names. */
            bool known = arc->caller != NONE;
            double passed = known ? state->fraction[arc->caller]
                                  : !(state->specs->narrowed & 1U << FILTER_TIME);
            selected |= known && rows[arc->caller].selected;
            if (arc->calls > 0)
                fraction += passed * ((double)arc->calls / (double)state->calls[group]);
        }
    }

    rows[group].selected = selected;
    state->fraction[group] = fraction;
    EACH_MEMBER(member, state, component)
    {
        struct table_row *row = &rows[*member];
        row->selected = specs_pass(state->specs, FILTER_GRAPH, *member, selected);
        bool counts = specs_pass(state->specs, FILTER_TIME, *member, fraction > 0);
        state->fraction[*member] = !counts ? 0 : fraction > 0 ? fraction : 1;
        row->graph.self = row->flat.self * state->fraction[*member];
        state->table->graph_ticks += row->graph.self;
        if (*member != group && counts)
            rows[group].flat.self += row->flat.self;
    }
    rows[group].graph.self = rows[group].flat.self * state->fraction[group];
}

static void take_time(struct propagation *state, uint32_t function)
{
    struct table_row *rows = state->table->rows.items;
    const struct arc_lists *callees = &state->components.callees;
    double fraction = state->fraction[function];
    for (uint32_t i = callees->first[function]; i != NONE; i = callees->next[i]) {
        const struct arc *arc = &state->arcs[i];
        if (fraction == 0 || arc->calls == 0 || state->fraction[arc->callee] == 0 ||
            !leaves_group(state, arc))
            continue;
        uint32_t callee = state->group[arc->callee];
        double part = (double)arc->calls / (double)state->calls[callee];
        struct share share = {rows[callee].flat.self * part, rows[callee].flat.children * part};
        state->table->arcs[i] = (struct share){share.self * fraction, share.children * fraction};

        rows[function].flat.children += share_total(share);
        rows[function].graph.children += share_total(share) * fraction;
        uint32_t group = state->group[function];
        if (group != function) {
            rows[group].flat.children += share_total(share);
            rows[group].graph.children += share_total(share) * fraction;
        }
    }
}

void propagate(struct analysis *analysis)
{
    struct profile *profile = analysis->profile;
    /* A cycle has at least two members. */
    size_t most_rows = (size_t)profile->functions.count + profile->functions.count / 2;
    struct propagation state = {
        .specs = &analysis->specs,
        .arcs = profile->arcs.items,
        .table = &analysis->table,
        .group = allocate(most_rows, sizeof *state.group),
        .calls = allocate(most_rows, sizeof *state.calls),
        .fraction = allocate(most_rows, sizeof *state.fraction),
    };
    components_init(&state.components, profile);
    add_cycles(&state, profile);
    count_calls(&state, profile);
    for (uint32_t i = state.components.all.count; i-- > 0;)
        inherit(&state, &state.components.all.items[i]);
    VEC_EACH (function, state.components.functions)
        take_time(&state, *function);

    components_deinit(&state.components);
    free(state.group);
    free(state.calls);
    free(state.fraction);
}
