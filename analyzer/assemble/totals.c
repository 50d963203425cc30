/* The figures of functions, arcs and lines, from the tree of frames. Under recursion each counts
 * a frame's only at its outermost appearance on the stack. */
#include "assemble/assembly.h"

#include <string.h>

struct subtree {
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

static void grow_subtrees(struct catalog *catalog, struct subtree *subtrees)
{
    const struct profile *profile = catalog->profile;
    for (uint32_t i = 0; i < profile->frames.count; i++)
        subtrees[i] = (struct subtree){NONE, NONE, NONE, NONE, {0}};
    for (uint32_t i = profile->frames.count; i-- > 0;) {
        const struct frame *frame = &profile->frames.items[i];
        struct subtree *subtree = &subtrees[i];
        figures_add(subtree->total, frame->self);
        if (frame->parent == NONE || !figures_any(subtree->total))
            continue;
        struct subtree *parent = &subtrees[frame->parent];
        figures_add(parent->total, subtree->total);
        subtree->next_sibling = parent->first_child;
        parent->first_child = i;
        subtree->arc =
            catalog_arc(catalog, profile->frames.items[frame->parent].function, frame->function);
    }
}

static void add_own(struct profile *profile, struct subtree *subtrees, uint32_t index)
{
    const struct frame *frame = &profile->frames.items[index];
    struct subtree *subtree = &subtrees[index];
    struct function *function = &profile->functions.items[frame->function];
    function->samples += frame->samples;
    figures_add(function->self, frame->self);
    if (subtree->arc != NONE)
        profile->arcs.items[subtree->arc].self_seconds += frame->self[METRIC_CPU];

    if (function->role == ROLE_USER)
        subtree->user_line = frame->line;
    else if (frame->parent != NONE)
        subtree->user_line = subtrees[frame->parent].user_line;
    if (subtree->user_line == NONE)
        return;
    struct line *line = &profile->lines.items[subtree->user_line];
    if (function->role == ROLE_MARK) /* blocked in MPI or OpenMP; spinning there has its own row */
        line->library[METRIC_WAIT] += frame->self[METRIC_WAIT];
    else
        figures_add(function->role == ROLE_USER ? line->self : line->library, frame->self);
}

static void enter(struct profile *profile, const struct frame *frame, const struct subtree *subtree,
                  struct depths *depths)
{
    if (depths->functions[frame->function]++ == 0)
        figures_add(profile->functions.items[frame->function].total, subtree->total);
    if (subtree->arc != NONE && depths->arcs[subtree->arc]++ == 0)
        figures_add(profile->arcs.items[subtree->arc].total, subtree->total);
    if (frame->line != NONE && depths->lines[frame->line]++ == 0)
        figures_add(profile->lines.items[frame->line].total, subtree->total);
}

static void leave(const struct frame *frame, const struct subtree *subtree, struct depths *depths)
{
    depths->functions[frame->function]--;
    if (subtree->arc != NONE)
        depths->arcs[subtree->arc]--;
    if (frame->line != NONE)
        depths->lines[frame->line]--;
}

/* Depth first, without recursion: a damaged file may hold a stack of any depth. */
static void walk(struct profile *profile, struct subtree *subtrees, uint32_t root,
                 struct depths *depths)
{
    const struct frame *frames = profile->frames.items;
    for (uint32_t at = root; at != NONE;) {
        add_own(profile, subtrees, at);
        enter(profile, &frames[at], &subtrees[at], depths);
        uint32_t next = subtrees[at].first_child;
        for (; next == NONE && at != NONE; at = frames[at].parent) {
            leave(&frames[at], &subtrees[at], depths);
            next = subtrees[at].next_sibling;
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
    AUTO_FREE struct subtree *subtrees = allocate(profile->frames.count, sizeof *subtrees);
    grow_subtrees(catalog, subtrees);
    AUTO_FREE uint32_t *functions = allocate(profile->functions.count, sizeof *functions);
    AUTO_FREE uint32_t *arcs = allocate(profile->arcs.count, sizeof *arcs);
    AUTO_FREE uint32_t *lines = allocate(profile->lines.count, sizeof *lines);
    struct depths depths = {functions, arcs, lines};
    for (uint32_t i = 0; i < profile->frames.count; i++) {
        const struct frame *frame = &profile->frames.items[i];
        if (frame->parent != NONE)
            continue;
        walk(profile, subtrees, i, &depths);
        if (strcmp(profile->functions.items[frame->function].name, MARK_CUT) == 0)
            profile->cut_seconds += subtrees[i].total[METRIC_CPU];
    }
    add_modules(profile);
}
