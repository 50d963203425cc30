#include "plan/plan.h"

#include "plan/scaling.h"

#include <math.h>

/* Turns a build's steps into the tasks of one split. */
struct layout {
    struct schedule schedule;
    uint32_t threads;
    uint32_t jobs_per_node; /* 0 on one machine */
    uint32_t placed;        /* Flows that have been given a node */
    uint32_t *last_task;    /* by step */
};

/* Madagascar deals Flows out to the nodes' slots in turn as it reads the SConstruct, whatever will
 * be running there. */
static void add_task(struct layout *layout, const struct build_step *step, struct task task)
{
    if (layout->jobs_per_node > 0 && step->is_flow) {
        task.node = layout->placed++ % layout->schedule.jobs / layout->jobs_per_node;
        task.seconds += step->timed ? SSH_SECONDS : 0;
    }
    task.is_free = !step->timed;
    VEC_EACH (need, step->needs)
        *VEC_PUSH(task.needs) = layout->last_task[*need];
    *VEC_PUSH(layout->schedule.tasks) = task;
}

static void add_step(struct layout *layout, const struct build_step *step)
{
    struct task task = task_on_threads(step, layout->threads);
    uint32_t pieces = step->pieces < layout->schedule.jobs ? step->pieces : layout->schedule.jobs;
    if (pieces < 2 || !step->timed) {
        add_task(layout, step, task);
        return;
    }
    task.seconds /= pieces;
    task.cpu_seconds /= pieces;
    struct task join = {0};
    for (uint32_t i = 0; i < pieces; i++) {
        *VEC_PUSH(join.needs) = layout->schedule.tasks.count;
        add_task(layout, step, task);
    }
    *VEC_PUSH(layout->schedule.tasks) = join;
}

struct plan plan_split(const struct build *build, const struct planning *limits, uint32_t jobs,
                       uint32_t threads)
{
    AUTO_FREE uint32_t *last_task = allocate(build->steps.count, sizeof *last_task);
    struct layout layout = {
        .schedule = {.jobs = limits->nodes ? jobs * limits->nodes : jobs,
                     .cores = limits->cores,
                     .start_seconds = build->start_seconds,
                     .flow_seconds = build->flow_seconds},
        .threads = threads,
        .jobs_per_node = limits->nodes ? jobs : 0,
        .last_task = last_task,
    };
    for (uint32_t i = 0; i < build->steps.count; i++) {
        add_step(&layout, &build->steps.items[i]);
        last_task[i] = layout.schedule.tasks.count - 1;
    }
    struct outcome outcome;
    struct error never; /* a step needs only earlier ones */
    schedule_run(&layout.schedule, &outcome, &never);
    schedule_deinit(&layout.schedule);
    /* Rounded, so that plans which are the same compare equal. */
    return (struct plan){layout.schedule.jobs, threads, round(outcome.seconds * 1e6) / 1e6,
                         outcome.peak_bytes};
}

/* Adds the split with the most jobs, from `fewest` to `most`, that fits the memory. */
static void add_split(const struct build *build, struct planning *planning, uint32_t fewest,
                      uint32_t most, uint32_t threads)
{
    struct plan found = {0};
    for (uint32_t jobs = most; fewest <= most; jobs = (fewest + most) / 2) {
        struct plan plan = plan_split(build, planning, jobs, threads);
        if (plan.peak_bytes < planning->least_bytes)
            planning->least_bytes = plan.peak_bytes;
        if (plan.peak_bytes <= planning->memory_bytes) {
            found = plan;
            fewest = jobs + 1;
        } else {
            most = jobs - 1;
        }
    }
    if (found.jobs > 0)
        *VEC_PUSH(planning->plans) = found;
    else
        planning->too_large++;
}

/* Of equals, the one that asks least of the machine comes first. */
static int fastest_first(const void *left, const void *right)
{
    const struct plan *one = left;
    const struct plan *other = right;
    int order = COMPARE(one->seconds, other->seconds);
    order = order ? order : COMPARE(one->jobs, other->jobs);
    return order ? order : COMPARE(one->threads, other->threads);
}

void plan_splits(const struct build *build, struct planning *planning)
{
    const uint32_t cores = planning->cores;
    planning->least_bytes = UINT64_MAX;
    for (uint32_t fewest = 1; fewest <= cores;) {
        uint32_t threads = cores / fewest;
        uint32_t most = cores / threads;
        add_split(build, planning, fewest, most, threads);
        fewest = most + 1;
    }
    /* Threads may cost more than they gain. */
    if (cores > 1)
        add_split(build, planning, 1, 1, 1);
    VEC_SORT(planning->plans, fastest_first);
}

void planning_deinit(struct planning *planning)
{
    VEC_FREE(planning->plans);
    VEC_FREE(planning->assumptions);
    strings_deinit(&planning->strings);
}

void add_best_plan(struct profile *profile)
{
    if (profile->build.critical_path.count == 0 || profile->machine.cores == 0)
        return;
    struct planning planning = {.cores = profile->machine.cores,
                                .memory_bytes = profile->machine.memory_bytes};
    plan_splits(&profile->build, &planning);
    if (planning.plans.count > 0)
        profile->best_plan = planning.plans.items[0];
    profile->serial_plan = plan_split(&profile->build, &planning, 1, planning.cores);
    planning_deinit(&planning);
}

uint32_t count_unrecorded(const struct build *build)
{
    uint32_t count = 0;
    VEC_EACH (step, build->steps)
        count += step->is_flow && !step->timed;
    return count;
}

uint32_t count_failed(const struct profile *profile)
{
    uint32_t count = 0;
    VEC_EACH (flow, profile->flows)
        count += flow->status != 0;
    return count;
}
