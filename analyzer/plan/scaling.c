#include "plan/scaling.h"

#include <math.h>

enum scaling scaling_of(const struct build_step *step)
{
    if (step->work.threads == 0)
        return SCALING_NONE;
    if (step->trials.count > 1)
        return SCALING_TRIALS;
    return step->work.parallel_seconds > 0 && step->work.team_seconds > 0 ? SCALING_SERIAL_SHARE
                                                                          : SCALING_NONE;
}

/* Amdahl's law through the two nearest trials. Beyond them, no gain is better than linear, and a
 * loss does not grow. */
static double trial_seconds(const struct build_step *step, uint32_t threads)
{
    const struct timing *fewer = step->trials.items;
    while (fewer + 2 < step->trials.items + step->trials.count && fewer[1].threads < threads)
        fewer++;
    const struct timing *more = fewer + 1;
    double shared = (fewer->seconds - more->seconds) / (1.0 / fewer->threads - 1.0 / more->threads);
    double time = more->seconds + shared * (1.0 / threads - 1.0 / more->threads);
    if (threads > more->threads)
        return fmin(fmax(time, more->seconds * more->threads / threads), more->seconds);
    return threads < fewer->threads ? fmax(time, fewer->seconds) : time;
}

static double amdahl_seconds(const struct work *work, uint32_t threads)
{
    /* The teams of a pipe's stages run side by side, and so may sum to more than the whole. */
    double scale = fmin(work->seconds / work->team_seconds, 1);
    double team = scale * work->team_seconds;
    double shared = fmin(scale * work->parallel_seconds, team * work->threads);
    /* What uneven shares and barriers cost a team. One thread is spared it. */
    double loss = threads > 1 ? team - shared / work->threads : 0;
    return work->seconds - team + shared / threads + loss;
}

struct task task_on_threads(const struct build_step *step, uint32_t threads)
{
    const struct work *work = &step->work;
    struct task task = {
        .seconds = work->seconds, .cpu_seconds = work->cpu_seconds, .peak_bytes = work->peak_bytes};
    if (work->threads > 1)
        task.cpu_seconds += work->spin_seconds * (threads - 1) / (work->threads - 1);
    enum scaling scaling = scaling_of(step);
    if (scaling == SCALING_NONE || !(work->seconds > 0))
        return task;
    task.seconds = scaling == SCALING_TRIALS ? work->seconds * trial_seconds(step, threads) /
                                                   trial_seconds(step, work->threads)
                                             : amdahl_seconds(work, threads);
    /* Each stage that runs at once can keep only its own threads busy. */
    double stages = (work->cpu_seconds + work->spin_seconds) / work->seconds / work->threads;
    if (scaling == SCALING_TRIALS)
        task.cpu_seconds = fmin(task.cpu_seconds, task.seconds * threads * fmax(stages, 1));
    return task;
}
