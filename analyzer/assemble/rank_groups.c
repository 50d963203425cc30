/* Groups of ranks that spend their time alike. All start in one group. A group is cut in two, by
 * one of the figures, for as long as the halves differ clearly. */
#include "assemble/assembly.h"

#include <math.h>

enum { MOST_GROUPS = 12, FIGURES = 3 };
/* The means of two groups differ by this share of the mean rank's time, and by this many times the
 * error of sampling: enough that chance sets none of many thousand ranks apart. */
#define CLEAR_SHARE 0.10
#define CLEAR_ERRORS 5
/* A group of outliers has one rank, or at most this share of them, among at least so many. */
#define OUTLIER_SHARE 0.02
enum { LEAST_RANKS_FOR_OUTLIERS = 5 };

struct member {
    const struct rank *rank;
    double key;
};

/* A run of members, and its best cut. */
struct part {
    struct member *members;
    uint32_t count;
    int figure;
    uint32_t cut; /* how many go below it; 0 if there is no clear one */
    double gap;
};

static int by_key(const void *left, const void *right)
{
    const struct member *one = left;
    const struct member *other = right;
    int order = COMPARE(one->key, other->key);
    return order ? order : COMPARE(one->rank->rank, other->rank->rank);
}

/* By number, if `figure` is FIGURES. Gives the sum of the figure. */
static double sort_by(const struct part *part, int figure)
{
    double sum = 0;
    for (struct member *member = part->members; member < part->members + part->count; member++) {
        const struct rank *rank = member->rank;
        sum += member->key =
            (double[]){rank->work_seconds, rank->mpi_seconds, rank->wait_seconds, 0}[figure];
    }
    vec_sort(part->members, part->count, sizeof *part->members, by_key);
    return sum;
}

/* Of the clear cuts, the one that takes most out of the variance. */
static void find_cut(const struct profile *profile, struct part *part, double least_gap)
{
    double best = 0;
    part->cut = 0;
    for (int figure = 0; figure < FIGURES; figure++) {
        double sum = sort_by(part, figure), below = 0;
        for (uint32_t cut = 1; cut < part->count; cut++) {
            below += part->members[cut - 1].key;
            double high = (sum - below) / (part->count - cut), gap = high - below / cut;
            double gain = gap * gap * cut * (part->count - cut);
            if (gain > best && gap > least_gap &&
                gap > CLEAR_ERRORS * sqrt(high * profile->sample_seconds)) {
                best = gain;
                *part = (struct part){part->members, part->count, figure, cut, gap};
            }
        }
    }
}

/* "0-3,8,10-20:2", where the last number is a step. */
static const char *list_ranks(struct profile *profile, const struct part *part)
{
    chars text = {0};
    for (uint32_t first = 0, last; first < part->count; first = last + 1) {
        const struct member *at = part->members;
        int32_t step =
            first + 1 < part->count ? at[first + 1].rank->rank - at[first].rank->rank : 0;
        for (last = first;
             last + 1 < part->count && at[last + 1].rank->rank - at[last].rank->rank == step;)
            last++;
        last = last - first < 2 ? first : last;
        AUTO_FREE char *run = format_text(last == first ? ",%d"
                                          : step == 1   ? ",%d-%d"
                                                        : ",%d-%d:%d",
                                          at[first].rank->rank, at[last].rank->rank, step);
        chars_append(&text, run + !first, strlen(run + !first));
    }
    const char *list = intern(&profile->strings, text.items);
    VEC_FREE(text);
    return list;
}

static void add_group(struct profile *profile, const struct part *part, struct map *group_of)
{
    sort_by(part, FIGURES);
    struct rank_group group = {
        .ranks = list_ranks(profile, part),
        .host = part->members->rank->host,
        .outliers = profile->ranks.count >= LEAST_RANKS_FOR_OUTLIERS &&
                    part->count <= fmax(OUTLIER_SHARE * profile->ranks.count, 1),
        .function = NONE,
    };
    for (uint32_t i = 0; i < part->count; i++) {
        const struct rank *rank = part->members[i].rank;
        group.host = rank->host == group.host ? group.host : NULL;
        spread_add(&group.work_seconds, rank->work_seconds);
        spread_add(&group.mpi_seconds, rank->mpi_seconds);
        spread_add(&group.wait_seconds, rank->wait_seconds);
        *map_slot(group_of, (uint32_t)rank->rank, 0) = profile->rank_groups.count;
    }
    *VEC_PUSH(profile->rank_groups) = group;
}

/* For each group, the function in which it is furthest above the first and largest. */
static void name_differences(struct assembly *assembly, const struct map *group_of,
                             double least_gap)
{
    struct profile *profile = assembly->profile;
    struct tally means = {0};
    VEC_EACH (sum, assembly->by_rank.sums) {
        uint32_t group = map_get(group_of, sum->group, 0);
        if (group != NONE && profile->functions.items[sum->item].role != ROLE_MARK)
            tally_add(&means, group, sum->item,
                      sum->seconds / profile->rank_groups.items[group].work_seconds.count);
    }
    VEC_EACH (mean, means.sums) {
        struct rank_group *group = &profile->rank_groups.items[mean->group];
        double excess = mean->seconds - tally_get(&means, 0, mean->item);
        if (excess > fmax(group->excess_seconds, least_gap / 2)) {
            group->excess_seconds = excess;
            group->function = mean->item;
        }
    }
    tally_deinit(&means);
}

static int by_size(const void *left, const void *right)
{
    const struct part *one = left;
    const struct part *other = right;
    int order = COMPARE(other->count, one->count);
    return order ? order : COMPARE(one->members, other->members);
}

void add_rank_groups(struct assembly *assembly)
{
    struct profile *profile = assembly->profile;
    if (profile->ranks.count < 2)
        return;
    AUTO_FREE struct member *members = allocate(profile->ranks.count, sizeof *members);
    double least_gap = 0;
    VEC_EACH (rank, profile->ranks) {
        members[VEC_INDEX(profile->ranks, rank)].rank = rank;
        least_gap += CLEAR_SHARE * (rank->cpu_seconds + rank->wait_seconds) / profile->ranks.count;
    }
    struct part parts[MOST_GROUPS] = {{.members = members, .count = profile->ranks.count}};
    find_cut(profile, parts, least_gap);
    uint32_t count = 1;
    for (; count < MOST_GROUPS; count++) {
        struct part *widest = NULL;
        for (struct part *part = parts; part < parts + count; part++)
            widest = part->cut && (!widest || part->gap > widest->gap) ? part : widest;
        if (!widest)
            break;
        sort_by(widest, widest->figure);
        parts[count] = (struct part){.members = widest->members + widest->cut,
                                     .count = widest->count - widest->cut};
        widest->count = widest->cut;
        find_cut(profile, widest, least_gap);
        find_cut(profile, &parts[count], least_gap);
    }
    vec_sort(parts, count, sizeof *parts, by_size);
    struct map group_of = {0};
    for (uint32_t i = 0; i < count; i++)
        add_group(profile, &parts[i], &group_of);
    name_differences(assembly, &group_of, least_gap);
    map_deinit(&group_of);
}
