/* The kernel charges a parent for each child that it waits for, with all that the child waited for
 * in turn. What recorded processes do not explain of that belongs to the program that escaped. */
#include "assemble/escapes.h"

#include "assemble/lineage.h"
#include "base/clock.h"

#include <math.h>

/* One for each image. */
struct links {
    uint32_t successor; /* by exec */
    uint32_t first_child;
    uint32_t next_sibling; /* in order of starting */
    uint64_t reaped_ns;    /* of the children that its process waited for, up to its end */
    bool claimed;          /* it is the first image of a child that was waited for */
};

struct search {
    struct lineage *lineage;
    const struct recording *recording;
    struct links *links;
    struct map by_parent; /* first images, by their parent's image and their own pid */
    struct map orphans; /* by host and pid: the first image whose parent that is, if it has none */
    struct map escapes;
};

static const struct image *image_at(const struct search *search, uint32_t index)
{
    return &search->recording->images.items[index];
}

static void link_images(struct search *search)
{
    const struct ancestry *ancestry = search->lineage->ancestry;
    uint32_t count = search->recording->images.count;
    struct links *links = search->links;
    for (uint32_t i = 0; i < count; i++) {
        links[i] = (struct links){NONE, NONE, NONE, 0, false};
        links[i].reaped_ns = ancestry[i].execed ? links[ancestry[i].parent].reaped_ns : 0;
        VEC_EACH (child, image_at(search, i)->children)
            links[i].reaped_ns += child->stored.cpu_ns;
    }
    for (uint32_t i = count; i-- > 0;) {
        const struct image *image = image_at(search, i);
        uint32_t parent = ancestry[i].parent;
        if (ancestry[i].execed) {
            links[parent].successor = i;
            continue;
        }
        uint32_t *first = parent == NONE ? map_slot(&search->orphans, (uintptr_t)image->host,
                                                    image->header.parent_pid)
                                         : &links[parent].first_child;
        links[i].next_sibling = *first;
        *first = i;
        if (parent != NONE)
            *map_slot(&search->by_parent, parent, image->header.pid) = i;
    }
}

static uint32_t last_image(const struct search *search, uint32_t index)
{
    while (search->links[index].successor != NONE)
        index = search->links[index].successor;
    return index;
}

static double explained_seconds(const struct search *search, uint32_t last)
{
    return seconds(image_at(search, last)->header.cpu_ns) + seconds(search->links[last].reaped_ns);
}

/* That of the recorded children of a program that began at `start_ns`, from the first sibling on.
 */
static double children_seconds(const struct search *search, uint32_t child, uint64_t start_ns)
{
    double sum = 0;
    for (; child != NONE; child = search->links[child].next_sibling)
        if (image_at(search, child)->header.start_ns >= start_ns)
            sum += explained_seconds(search, last_image(search, child));
    return sum;
}

/* A negative `charged` is not known. */
static void add_escape(struct search *search, uint32_t starter, const struct child *child,
                       double charged, double explained)
{
    uint32_t record = search->lineage->ancestry[starter].record;
    if (record == NONE)
        return;
    bool unpreloaded = child->stored.flags & SFP_CHILD_UNPRELOADED;
    uint32_t *slot = map_slot(&search->escapes, (uintptr_t)child->name, pair(record, unpreloaded));
    if (*slot == NONE) {
        *slot = search->lineage->escapes.count;
        *VEC_PUSH(search->lineage->escapes) =
            (struct escape){record, child->name, unpreloaded, true, 0};
    }
    struct escape *escape = &search->lineage->escapes.items[*slot];
    escape->timed &= charged >= 0;
    escape->cpu_seconds += charged > explained ? charged - explained : 0;
}

/* Adds the program that a recorded process went on to exec, if it escaped. */
static void follow_process(struct search *search, uint32_t first, double charged)
{
    search->links[first].claimed = true;
    uint32_t last = last_image(search, first);
    const struct image *image = image_at(search, last);
    if (image->header.state != SFP_REPLACED)
        return;
    for (uint32_t i = image->children.count; i-- > 0;) {
        const struct child *exec = &image->children.items[i];
        if (exec->stored.pid != image->header.pid)
            continue;
        add_escape(search, last, exec, charged,
                   explained_seconds(search, last) +
                       children_seconds(search, search->links[last].first_child,
                                        image->header.start_ns + exec->stored.start_ns));
        return;
    }
}

/* The first image of a child, or NONE. That of a shell command is known only by when it began. */
static uint32_t find_child(struct search *search, uint32_t parent, const struct child *child,
                           uint32_t *unclaimed)
{
    const struct ancestry *ancestry = search->lineage->ancestry;
    if (child->stored.pid) {
        uint32_t found = map_get(&search->by_parent, parent, child->stored.pid);
        while (found == NONE && ancestry[parent].execed) {
            parent = ancestry[parent].parent;
            found = map_get(&search->by_parent, parent, child->stored.pid);
        }
        return found;
    }
    if (child->stored.flags & SFP_CHILD_UNPRELOADED)
        return NONE;
    while (*unclaimed != NONE && search->links[*unclaimed].claimed)
        *unclaimed = search->links[*unclaimed].next_sibling;
    uint64_t start_ns = image_at(search, parent)->header.start_ns + child->stored.start_ns;
    uint32_t found = *unclaimed;
    while (found != NONE &&
           (search->links[found].claimed || image_at(search, found)->header.start_ns < start_ns))
        found = search->links[found].next_sibling;
    return found;
}

static void follow_children(struct search *search, uint32_t parent)
{
    const struct image *image = image_at(search, parent);
    uint32_t unclaimed = search->links[parent].first_child;
    VEC_EACH (child, image->children) {
        if (child->stored.cpu_ns == 0)
            continue;
        double charged = seconds(child->stored.cpu_ns);
        uint32_t first = find_child(search, parent, child, &unclaimed);
        if (first != NONE)
            follow_process(search, first, charged);
        else if (child->stored.start_ns)
            add_escape(search, parent, child, charged,
                       children_seconds(
                           search,
                           map_get(&search->orphans, (uintptr_t)image->host, child->stored.pid),
                           image->header.start_ns + child->stored.start_ns));
    }
}

/* The children of an escaped program may have had recorded children, whose parents are not known.
 * So a finished record's escapes get no more than its processes leave over. */
static void limit_to_records(struct lineage *lineage, const struct recording *recording)
{
    AUTO_FREE double *given = allocate(recording->records.count, sizeof *given);
    VEC_EACH (escape, lineage->escapes) {
        double left = fmax(lineage->unrecorded[escape->record] - given[escape->record], 0);
        if (recording->records.items[escape->record].status >= 0)
            escape->cpu_seconds = fmin(escape->cpu_seconds, left);
        given[escape->record] += escape->cpu_seconds;
    }
}

static void note_whole_families(struct lineage *lineage, const struct recording *recording)
{
    AUTO_FREE bool *leaky = allocate(recording->records.count, sizeof *leaky);
    VEC_EACH (escape, lineage->escapes)
        leaky[escape->record] = true;
    for (uint32_t i = 0; i < recording->images.count; i++) {
        struct ancestry *ancestry = &lineage->ancestry[i];
        ancestry->children_recorded = recording->images.items[i].children.count > 0 &&
                                      ancestry->record != NONE && !leaky[ancestry->record];
    }
}

void find_escapes(struct lineage *lineage, const struct recording *recording)
{
    AUTO_FREE struct links *links = allocate(recording->images.count, sizeof *links);
    AUTO_FREE bool *begun = allocate(recording->records.count, sizeof *begun);
    struct search search = {.lineage = lineage, .recording = recording, .links = links};
    link_images(&search);
    for (uint32_t i = 0; i < recording->images.count; i++)
        follow_children(&search, i);
    for (uint32_t i = 0; i < recording->images.count; i++) {
        const struct ancestry *ancestry = &lineage->ancestry[i];
        if (ancestry->record == NONE)
            continue;
        const struct record *record = &recording->records.items[ancestry->record];
        /* A record waits for its command. Until that ends, an exec may still be under way. */
        if (!ancestry->execed && !links[i].claimed && record->status >= 0)
            follow_process(&search, i, begun[ancestry->record] ? -1 : seconds(record->cpu_ns));
        begun[ancestry->record] = true;
    }
    limit_to_records(lineage, recording);
    note_whole_families(lineage, recording);
    map_deinit(&search.by_parent);
    map_deinit(&search.orphans);
    map_deinit(&search.escapes);
}
