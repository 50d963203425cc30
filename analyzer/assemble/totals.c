/* The figures of functions, arcs and lines, from the tree of frames. Under recursion each counts
 * a frame's only at its outermost appearance on the stack. */
#include "assemble/assembly.h"

#include <string.h>

struct branch {
    uint32_t first_child;
    uint32_t next_sibling;
    uint32_t arc;       /* from its parent */
    uint32_t user_line; /* of the innermost frame of the user's */
    figures total;      /* with all below it */
};

/* How often each is on the stack. */
struct depths {
    uint32_t *functions;
    uint32_t *arcs;
    uint32_t *lines;
};

static void grow_branches(struct catalog *catalog, struct branch *branches)
{
    const struct profile *profile = catalog->profile;
    for (uint32_t i = 0; i < profile->frames.count; i++)
        branches[i] = (struct branch){NONE, NONE, NONE, NONE, {0}};
    for (uint32_t i = profile->frames.count; i-- > 0;) {
        const struct frame *frame = &profile->frames.items[i];
        struct branch *branch = &branches[i];
        figures_add(branch->total, frame->self);
        if (frame->parent == NONE || !figures_any(branch->total))
            continue;
        struct branch *parent = &branches[frame->parent];
        figures_add(parent->total, branch->total);
        branch->next_sibling = parent->first_child;
        parent->first_child = i;
        branch->arc =
            catalog_arc(catalog, profile->frames.items[frame->parent].function, frame->function);
    }
}

static void add_own(struct profile *profile, struct branch *branches, uint32_t index)
{
    const struct frame *frame = &profile->frames.items[index];
    struct branch *branch = &branches[index];
    struct function *function = &profile->functions.items[frame->function];
    function->samples += frame->samples;
    figures_add(function->self, frame->self);
    if (branch->arc != NONE)
        profile->arcs.items[branch->arc].self_seconds += frame->self[METRIC_CPU];

    if (function->role == ROLE_USER)
        branch->user_line = frame->line;
    else if (frame->parent != NONE)
        branch->user_line = branches[frame->parent].user_line;
    if (branch->user_line == NONE)
        return;
    struct line *line = &profile->lines.items[branch->user_line];
    if (function->role == ROLE_MARK) /* blocked in MPI or OpenMP; spinning there has its own row */
        line->library[METRIC_WAIT] += frame->self[METRIC_WAIT];
    else
        figures_add(function->role == ROLE_USER ? line->self : line->library, frame->self);
}

static void enter(struct profile *profile, const struct frame *frame, const struct branch *branch,
                  struct depths *depths)
{
    if (depths->functions[frame->function]++ == 0)
        figures_add(profile->functions.items[frame->function].total, branch->total);
    if (branch->arc != NONE && depths->arcs[branch->arc]++ == 0)
        figures_add(profile->arcs.items[branch->arc].total, branch->total);
    if (frame->line != NONE && depths->lines[frame->line]++ == 0)
        figures_add(profile->lines.items[frame->line].total, branch->total);
}

static void leave(const struct frame *frame, const struct branch *branch, struct depths *depths)
{
    depths->functions[frame->function]--;
    if (branch->arc != NONE)
        depths->arcs[branch->arc]--;
    if (frame->line != NONE)
        depths->lines[frame->line]--;
}

/* Depth first, without recursion: a damaged file may hold a stack of any depth. */
static void walk(struct profile *profile, struct branch *branches, uint32_t root,
                 struct depths *depths)
{
    const struct frame *frames = profile->frames.items;
    for (uint32_t at = root; at != NONE;) {
        add_own(profile, branches, at);
        enter(profile, &frames[at], &branches[at], depths);
        uint32_t next = branches[at].first_child;
        for (; next == NONE && at != NONE; at = frames[at].parent) {
            leave(&frames[at], &branches[at], depths);
            next = branches[at].next_sibling;
        }
        at = next;
    }
}

static void add_modules(struct profile *profile)
{
    struct map index = {0};
    VEC_EACH (function, profile->functions) {
        if (*function->module == '\0' || function->self[METRIC_CPU] == 0)
            continue;
        uint32_t *slot = map_slot(&index, (uintptr_t)function->module, 0);
        if (*slot == NONE) {
            *slot = profile->modules.count;
            VEC_PUSH(profile->modules)->name = function->module;
        }
        profile->modules.items[*slot].self_seconds += function->self[METRIC_CPU];
    }
    map_deinit(&index);
}

void add_totals(struct catalog *catalog)
{
    struct profile *profile = catalog->profile;
    AUTO_FREE struct branch *branches = allocate(profile->frames.count, sizeof *branches);
    grow_branches(catalog, branches);
    AUTO_FREE uint32_t *functions = allocate(profile->functions.count, sizeof *functions);
    AUTO_FREE uint32_t *arcs = allocate(profile->arcs.count, sizeof *arcs);
    AUTO_FREE uint32_t *lines = allocate(profile->lines.count, sizeof *lines);
    struct depths depths = {functions, arcs, lines};
    for (uint32_t i = 0; i < profile->frames.count; i++) {
        const struct frame *frame = &profile->frames.items[i];
        if (frame->parent != NONE)
            continue;
        walk(profile, branches, i, &depths);
        if (strcmp(profile->functions.items[frame->function].name, MARK_CUT) == 0)
            profile->cut_seconds += branches[i].total[METRIC_CPU];
    }
    add_modules(profile);
}
