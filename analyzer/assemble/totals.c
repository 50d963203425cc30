/* The time of functions, arcs and lines, from the tree of frames. Under recursion each counts a
 * frame's time only at its outermost appearance on the stack. */
#include "assemble/assembly.h"

#include <string.h>

struct branch {
    uint32_t first_child;
    uint32_t next_sibling;
    uint32_t arc;       /* from its parent */
    uint32_t user_line; /* of the innermost frame of the user's */
    double seconds;     /* with all below it */
    double wait_seconds;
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
        branches[i] = (struct branch){NONE, NONE, NONE, NONE, 0, 0};
    for (uint32_t i = profile->frames.count; i-- > 0;) {
        const struct frame *frame = &profile->frames.items[i];
        struct branch *branch = &branches[i];
        branch->seconds += frame->seconds;
        branch->wait_seconds += frame->wait_seconds;
        if (frame->parent == NONE || branch->seconds + branch->wait_seconds == 0)
            continue;
        struct branch *parent = &branches[frame->parent];
        parent->seconds += branch->seconds;
        parent->wait_seconds += branch->wait_seconds;
        branch->next_sibling = parent->first_child;
        parent->first_child = i;
        branch->arc =
            catalog_arc(catalog, profile->frames.items[frame->parent].function, frame->function);
    }
}

static void add_own_time(struct profile *profile, struct branch *branches, uint32_t index)
{
    const struct frame *frame = &profile->frames.items[index];
    struct branch *branch = &branches[index];
    struct function *function = &profile->functions.items[frame->function];
    function->samples += frame->samples;
    function->self_seconds += frame->seconds;
    function->self_wait_seconds += frame->wait_seconds;
    if (branch->arc != NONE)
        profile->arcs.items[branch->arc].self_seconds += frame->seconds;

    if (function->role == ROLE_USER)
        branch->user_line = frame->line;
    else if (frame->parent != NONE)
        branch->user_line = branches[frame->parent].user_line;
    if (branch->user_line == NONE)
        return;
    struct line *line = &profile->lines.items[branch->user_line];
    line->wait_seconds += frame->wait_seconds;
    if (function->role == ROLE_USER)
        line->seconds += frame->seconds;
    else if (function->role == ROLE_LIBRARY)
        line->library_seconds += frame->seconds;
}

static void enter(struct profile *profile, const struct frame *frame, const struct branch *branch,
                  struct depths *depths)
{
    if (depths->functions[frame->function]++ == 0) {
        profile->functions.items[frame->function].total_seconds += branch->seconds;
        profile->functions.items[frame->function].total_wait_seconds += branch->wait_seconds;
    }
    if (branch->arc != NONE && depths->arcs[branch->arc]++ == 0) {
        profile->arcs.items[branch->arc].seconds += branch->seconds;
        profile->arcs.items[branch->arc].wait_seconds += branch->wait_seconds;
    }
    if (frame->line != NONE && depths->lines[frame->line]++ == 0)
        profile->lines.items[frame->line].total_seconds += branch->seconds;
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
        add_own_time(profile, branches, at);
        enter(profile, &frames[at], &branches[at], depths);
        uint32_t next = branches[at].first_child;
        for (; next == NONE && at != NONE; at = frames[at].parent) {
            leave(&frames[at], &branches[at], depths);
            next = branches[at].next_sibling;
        }
        at = next;
    }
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
            profile->cut_seconds += branches[i].seconds;
    }
}
