/* Functions match by name. Addresses, lines, folders and even the program's name change between
 * builds, so they serve only to tell apart functions that share a name. */
#include "diff/match.h"

#include <string.h>

/* Paths that agree further than this are as good as equal. */
enum { MOST_PARTS = 8, BEST_LIKENESS = 2 * MOST_PARTS + 1 };

/* Functions in order of name, and then of line. A matched one becomes NULL. */
struct span {
    const struct function **items;
    uint32_t count;
};

static int by_name_and_line(const void *left, const void *right)
{
    const struct function *one = *(const struct function *const *)left;
    const struct function *other = *(const struct function *const *)right;
    int order = strcmp(one->name, other->name);
    order = order ? order : COMPARE(one->line, other->line);
    return order ? order : COMPARE(one, other);
}

static const struct function **sorted_functions(const struct profile *profile)
{
    const struct function **sorted = allocate(profile->functions.count, sizeof *sorted);
    for (uint32_t i = 0; i < profile->functions.count; i++)
        sorted[i] = &profile->functions.items[i];
    vec_sort(sorted, profile->functions.count, sizeof *sorted, by_name_and_line);
    return sorted;
}

/* Takes the leading functions that have this name. */
static struct span take_named(struct span *rest, const char *name)
{
    struct span named = {rest->items, 0};
    while (named.count < rest->count && strcmp(named.items[named.count]->name, name) == 0)
        named.count++;
    rest->items += named.count;
    rest->count -= named.count;
    return named;
}

/* How many parts two paths share at their ends. */
static int shared_parts(const char *one, const char *other)
{
    size_t i = strlen(one);
    size_t j = strlen(other);
    int parts = 0;
    while (i > 0 && j > 0 && one[--i] == other[--j])
        parts += (i == 0 || one[i - 1] == '/') && (j == 0 || other[j - 1] == '/');
    return parts < MOST_PARTS ? parts : MOST_PARTS;
}

/* 0 if nothing but the name speaks for them being the same. */
static int likeness(const struct function *one, const struct function *other)
{
    int same_module = strcmp(one->module, other->module) == 0;
    if (one->file == NULL || other->file == NULL)
        return same_module;
    int parts = shared_parts(one->file, other->file);
    return parts > 0 ? 2 * parts + same_module : 0;
}

/* The most alike go first. Equals pair off in the order of their lines, which edits keep. */
static void match_namesakes(matches *found, struct span before, struct span after)
{
    bool alone = before.count == 1 && after.count == 1;
    for (int wanted = alone ? 0 : BEST_LIKENESS; wanted >= (alone ? 0 : 1); wanted--)
        for (uint32_t i = 0; i < before.count; i++)
            for (uint32_t j = 0; before.items[i] && j < after.count; j++)
                if (after.items[j] && likeness(before.items[i], after.items[j]) >= wanted) {
                    *VEC_PUSH(*found) = (struct match){before.items[i], after.items[j]};
                    before.items[i] = after.items[j] = NULL;
                }
    for (uint32_t i = 0; i < before.count; i++)
        if (before.items[i])
            VEC_PUSH(*found)->before = before.items[i];
    for (uint32_t j = 0; j < after.count; j++)
        if (after.items[j])
            VEC_PUSH(*found)->after = after.items[j];
}

matches match_functions(const struct profile *before, const struct profile *after)
{
    AUTO_FREE const struct function **all_before = sorted_functions(before);
    AUTO_FREE const struct function **all_after = sorted_functions(after);
    struct span earlier = {all_before, before->functions.count};
    struct span later = {all_after, after->functions.count};
    matches found = {0};
    while (earlier.count > 0 || later.count > 0) {
        bool from_earlier =
            later.count == 0 ||
            (earlier.count > 0 && strcmp(earlier.items[0]->name, later.items[0]->name) < 0);
        const char *name = (from_earlier ? earlier : later).items[0]->name;
        match_namesakes(&found, take_named(&earlier, name), take_named(&later, name));
    }
    return found;
}
