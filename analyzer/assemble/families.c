/* Rolling up Flows that run the same programs for targets of one pattern. */
#include "assemble/assembly.h"

#include <ctype.h>
#include <string.h>

/* Writes * for each number in a target: "shot*.rsf". Without one, for the last part after a dash or
 * an underscore: "stack-*.rsf". */
static const char *target_pattern(struct strings *pool, const char *target)
{
    AUTO_FREE char *pattern = format_text("%s*", target);
    char *end = pattern;
    bool numbered = false;
    for (const char *at = target; *at; at++) {
        bool digit = isdigit((unsigned char)*at);
        if (!digit || end == pattern || end[-1] != '*')
            *end++ = (char)(digit ? '*' : *at);
        numbered = numbered || digit;
    }
    if (numbered)
        return intern_span(pool, pattern, (size_t)(end - pattern));

    const char *name = base_name(target);
    const char *suffix = strrchr(name, '.');
    suffix = suffix ? suffix : strchr(name, '\0');
    for (const char *at = suffix; at > name; at--)
        if (at[-1] == '-' || at[-1] == '_')
            return intern_format(pool, "%.*s*%s", (int)(at - target), target, suffix);
    return target;
}

/* A number for each distinct series of programs. */
static uint32_t programs_of(struct map *series, const struct flow *flow)
{
    uint32_t number = NONE;
    VEC_EACH (stage, flow->stages) {
        uint32_t *slot = map_slot(series, number, (uintptr_t)stage->name);
        if (*slot == NONE)
            *slot = (uint32_t)series->count;
        number = *slot;
    }
    return number;
}

static int longest_first(const void *left, const void *right)
{
    const struct family *one = left;
    const struct family *other = right;
    int order = COMPARE(spread_sum(&other->wall_seconds), spread_sum(&one->wall_seconds));
    return order ? order : COMPARE(one->slowest, other->slowest);
}

static const char *name_with_programs(struct profile *profile, const struct family *family)
{
    const char *list = NULL;
    VEC_EACH (stage, profile->flows.items[family->slowest].stages)
        list = list ? intern_format(&profile->strings, "%s, %s", list, stage->name) : stage->name;
    return intern_format(&profile->strings, "%s (%s)", family->name, list ? list : "the shell");
}

/* Families with one pattern differ in their programs. */
static void tell_namesakes_apart(struct profile *profile)
{
    struct map uses = {0};
    VEC_EACH (family, profile->families) {
        uint32_t *count = map_slot(&uses, (uintptr_t)family->name, 0);
        *count = *count == NONE ? 1 : *count + 1;
    }
    VEC_EACH (family, profile->families)
        if (map_get(&uses, (uintptr_t)family->name, 0) > 1)
            family->name = name_with_programs(profile, family);
    map_deinit(&uses);
}

void add_families(struct profile *profile)
{
    if (profile->flows.items == NULL)
        return;
    struct map series = {0};
    struct map index = {0};
    VEC_EACH (flow, profile->flows) {
        const char *pattern = target_pattern(&profile->strings, flow->target);
        uint32_t *slot = map_slot(&index, (uintptr_t)pattern, programs_of(&series, flow));
        if (*slot == NONE) {
            *slot = profile->families.count;
            VEC_PUSH(profile->families)->name = flow->target;
        }
        flow->family = *slot;
        struct family *family = &profile->families.items[*slot];
        if (family->name != flow->target)
            family->name = pattern;
        if (flow->wall_seconds >= family->wall_seconds.maximum)
            family->slowest = VEC_INDEX(profile->flows, flow);
        spread_add(&family->wall_seconds, flow->wall_seconds);
        spread_add(&family->cpu_seconds, flow->cpu_seconds);
    }
    map_deinit(&series);
    map_deinit(&index);
    tell_namesakes_apart(profile);

    VEC_SORT(profile->families, longest_first);
    AUTO_FREE uint32_t *moved_to = allocate(profile->families.count, sizeof *moved_to);
    VEC_EACH (family, profile->families)
        moved_to[profile->flows.items[family->slowest].family] =
            VEC_INDEX(profile->families, family);
    VEC_EACH (flow, profile->flows)
        flow->family = moved_to[flow->family];
}
