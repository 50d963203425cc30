/* A process's serial share, and how evenly its OpenMP regions share their work. */
#include "assemble/account.h"

#include <math.h>

void add_parallelism(struct account *account, const struct stack *stack, uint32_t thread,
                     const struct sample *sample)
{
    struct profile *profile = account->assembly->profile;
    struct program *program = &profile->programs.items[account->process->program];
    double time = sample->value;
    bool spinning = stack->zone == ZONE_OPENMP && stack->waiting;
    if (spinning) {
        program->openmp_wait_seconds += time;
        account->process->threads.items[thread].openmp_wait_seconds += time;
    } else if (stack->region != NONE) {
        tally_add(&account->regions, thread, stack->region, time);
    }
    if (thread != 0 || stack->leaf.module == NONE)
        return;
    if (spinning || stack->region != NONE) {
        program->parallel_seconds += time;
        return;
    }
    program->serial_seconds += time;
    if (stack->user != NONE)
        profile->frames.items[stack->user].serial_seconds += time;
}

static int by_item(const void *left, const void *right)
{
    return COMPARE(((const struct sum *)left)->item, ((const struct sum *)right)->item);
}

/* `work` and `longest` are from samples, which leave out spinning at barriers inside the region but
 * are summed over its runs. The runtime's clocks see each run, and count that spinning as work.
 * Either can hide an imbalance and neither makes one up, so the greater is taken. */
static void add_region(struct account *account, uint32_t index, double work, double longest,
                       uint32_t team)
{
    double timed_work = tally_get(&account->teams, METRIC_TEAM_WORK, index);
    double timed_longest = tally_get(&account->teams, METRIC_TEAM_LONGEST, index);
    if (timed_work > 0 && timed_longest > 0) {
        double threads = tally_get(&account->teams, METRIC_TEAM_HELD, index) / timed_longest;
        team = (uint32_t)lround(fmin(fmax(threads, 1), 1 << 16));
        longest = fmax(longest, work * fmin(timed_longest / timed_work, 1));
    }
    struct region *region = &account->assembly->profile->regions.items[index];
    region->seconds += work;
    region->longest_seconds += longest;
    region->mean_seconds += work / team;
    region->threads = team > region->threads ? team : region->threads;
}

void sum_regions(struct account *account)
{
    /* Where a region was not timed, its team is taken to be all threads that were in any. */
    uint32_t team = 0;
    for (uint32_t i = 0; i < account->process->threads.count; i++)
        team += i == 0 || account->notes[i].in_team;
    VEC_SORT(account->regions.sums, by_item);
    const struct sum *sums = account->regions.sums.items;
    for (uint32_t first = 0, end = 0; first < account->regions.sums.count; first = end) {
        double work = 0, longest = 0;
        for (; end < account->regions.sums.count && sums[end].item == sums[first].item; end++) {
            work += sums[end].seconds;
            longest = fmax(longest, sums[end].seconds);
        }
        add_region(account, sums[first].item, work, longest, team);
    }
}
