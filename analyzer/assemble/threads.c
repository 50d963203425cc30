/* What a process's threads shared of its work, and what they spun away. */
#include "assemble/assembly.h"
#include "model/libraries.h"

#include <math.h>

/* Where a stack has got to, from its root down. */
enum stretch {
    BEFORE_CODE, /* nothing but glibc and marks so far */
    IN_POOL,     /* one frame of OpenBLAS, which is its workers' loop, and glibc below that */
    AT_WORK,
};

static enum stretch extend(const struct recording *recording, enum stretch above,
                           struct address address)
{
    if (address.module == NONE && address.offset == SFP_MARK_ASKED)
        return BEFORE_CODE;
    if (address.module == NONE)
        return address.offset == SFP_MARK_CUT || address.offset == SFP_MARK_UNKNOWN ? AT_WORK
                                                                                    : above;
    const struct module *module = &recording->modules.items[address.module];
    if (module->runtime || is_glibc(module->name))
        return above;
    return above == BEFORE_CODE && is_openblas(module->name) ? IN_POOL : AT_WORK;
}

uint8_t *stretches_of_branches(const struct recording *recording)
{
    uint8_t *stretches = allocate(recording->branches.count, sizeof *stretches);
    VEC_EACH (branch, recording->branches)
        if (branch->parent != NONE)
            stretches[VEC_INDEX(recording->branches, branch)] =
                extend(recording, stretches[branch->parent], branch->address);
    return stretches;
}

/* Of the threads besides the main one. */
struct helpers {
    uint32_t working;
    double work_seconds;
    double spin_seconds;
    double runnable_seconds;
};

/* A thread's time that no sample saw is shared out as its samples are. One that was never seen at
 * work, as in a process of a few milliseconds, is taken to have spun. */
static struct helpers sum_helpers(const struct assembly *assembly, const struct process *process)
{
    if (process->threads.count < 2)
        return (struct helpers){0};
    AUTO_FREE double(*seen)[AT_WORK + 1] = allocate(process->threads.count, sizeof *seen);
    VEC_EACH (sample, assembly->tables.samples)
        if (sample->node != NONE && sample->metric == METRIC_CPU) {
            const struct node *node = &assembly->tables.nodes.items[sample->node];
            seen[node->thread][assembly->stretches[node->branch]] += sample->value;
        }

    struct helpers helpers = {0};
    for (uint32_t i = 1; i < process->threads.count; i++) {
        const struct thread *thread = &process->threads.items[i];
        double work = seen[i][AT_WORK] - thread->openmp_wait_seconds;
        work = work > 0 ? thread->cpu_seconds * work / (seen[i][AT_WORK] + seen[i][IN_POOL]) : 0;
        helpers.working += work > 0;
        helpers.work_seconds += work;
        helpers.spin_seconds += thread->cpu_seconds - work;
        helpers.runnable_seconds += thread->runnable_seconds;
    }
    return helpers;
}

static bool uses_openblas(const struct recording *recording, const struct image *image)
{
    VEC_EACH (loaded, image->modules)
        if (is_openblas(recording->modules.items[loaded->module].name))
            return true;
    return false;
}

struct teamwork find_teamwork(const struct assembly *assembly, const struct image *image,
                              const struct process *process, double region_seconds)
{
    if (process->threads.count == 0)
        return (struct teamwork){0};
    struct helpers helpers = sum_helpers(assembly, process);
    double main_spin = process->threads.items[0].openmp_wait_seconds;
    struct teamwork teamwork = {
        .spin_seconds = main_spin + helpers.spin_seconds,
        .crowded_seconds = fmin(main_spin, helpers.runnable_seconds),
    };
    if (region_seconds > 0) {
        teamwork.parallel_seconds = region_seconds - main_spin + helpers.work_seconds;
        teamwork.team_seconds = region_seconds - teamwork.crowded_seconds;
    } else if (helpers.working > 0 && uses_openblas(assembly->recording, image)) {
        teamwork.team_seconds = helpers.work_seconds / helpers.working;
        teamwork.parallel_seconds = teamwork.team_seconds + helpers.work_seconds;
    }
    return teamwork;
}
