#include "findings/gain.h"

#include <math.h>

/* What a saving takes from one program. */
struct program_cut {
    double serial;   /* CPU time of main threads outside parallel regions */
    double threaded; /* other CPU time */
    double spinning;
    double shared; /* time of the busiest thread that moves to others */
};

/* Processes that end together: a Flow, a run that is no Flow, or the whole recording. */
struct task {
    double wall_seconds;
    double load_seconds;   /* the CPU time of the work that stays */
    double saved_seconds;  /* as if each saving held all else up */
    double left_seconds;   /* the longest work that stays, and that no other core can take */
    double around_seconds; /* saved as SAVED_AROUND, which none of these limits */
};

static double ratio(double part, double whole)
{
    return whole > 0 ? fmin(part / whole, 1) : 0;
}

/* The caller frees the result. */
static struct program_cut *cut_programs(const struct profile *profile, const struct tally *saving)
{
    const struct frame *frames = profile->frames.items;
    struct program_cut *cuts = allocate(profile->programs.count, sizeof *cuts);
    /* Serial time is known for each of the user's frames together with the libraries under it. */
    AUTO_FREE uint32_t *user = allocate(profile->frames.count, sizeof *user);
    AUTO_FREE double *whole = allocate(profile->frames.count, sizeof *whole);
    for (uint32_t i = 0; i < profile->frames.count; i++) {
        bool own = profile->functions.items[frames[i].function].role == ROLE_USER;
        user[i] = own || frames[i].parent == NONE ? i : user[frames[i].parent];
        whole[user[i]] += frames[i].self[METRIC_CPU];
    }
    for (uint32_t i = 0; i < profile->frames.count; i++) {
        uint32_t function = frames[i].function;
        double saved = tally_get(saving, SAVED_IN_FRAME, i) +
                       tally_get(saving, SAVED_IN_FUNCTION, function) *
                           ratio(frames[i].self[METRIC_CPU],
                                 profile->functions.items[function].self[METRIC_CPU]);
        double serial = saved * ratio(frames[user[i]].serial_seconds, whole[user[i]]);
        cuts[frames[i].program].serial += serial;
        cuts[frames[i].program].threaded += saved - serial;
    }
    for (uint32_t i = 0; i < profile->programs.count; i++) {
        cuts[i].spinning = tally_get(saving, SAVED_SPINNING, i);
        cuts[i].shared = tally_get(saving, SAVED_BY_SHARING, i);
    }
    return cuts;
}

static double part_of_program(const struct profile *profile, const struct process *process)
{
    return ratio(process->cpu_seconds, profile->programs.items[process->program].cpu_seconds);
}

/* Adds to a task what a process is left with, and gives what the process saves. */
static double cut_process(const struct profile *profile, const struct tally *saving, uint32_t index,
                          const struct program_cut *cut, struct task *task)
{
    const struct process *process = &profile->processes.items[index];
    const struct program *program = &profile->programs.items[process->program];
    double part = part_of_program(profile, process);
    double longest = 0, threaded = 0, longest_threaded = 0;
    VEC_EACH (thread, process->threads) {
        double work = thread->cpu_seconds - thread->openmp_wait_seconds;
        if (thread == process->threads.items || program->parallel_seconds > 0 ||
            process->teamwork.spin_seconds == 0)
            longest = fmax(longest, work);
        if (thread == process->threads.items)
            work = fmax(work - part * program->serial_seconds, 0);
        threaded += work;
        longest_threaded = fmax(longest_threaded, work);
    }
    double own = tally_get(saving, SAVED_IN_PROCESS, index);
    double pace = threaded > 0 ? longest_threaded / threaded : 1;
    double computing = own + part * (cut->serial + pace * cut->threaded + cut->shared);
    task->load_seconds +=
        fmax(process->cpu_seconds - process->teamwork.spin_seconds - process->mpi_seconds - own -
                 part * (cut->serial + cut->threaded),
             0);
    task->left_seconds = fmax(task->left_seconds, longest - process->mpi_seconds - computing);
    task->around_seconds += tally_get(saving, SAVED_AROUND, index);
    return fmin(computing + tally_get(saving, SAVED_WAITING, index), process->wall_seconds);
}

/* The time for which a process's work queued for a core. An idle thread's queueing delays nothing.
 */
static double delay_seconds(const struct process *process)
{
    const struct thread *first = process->threads.items;
    if (process->threads.count == 0)
        return 0;
    double helping = process->cpu_seconds - first->cpu_seconds;
    double idle = ratio(process->teamwork.spin_seconds - first->openmp_wait_seconds, helping);
    double helpers = (1 - idle) * (process->runnable_seconds - first->runnable_seconds);
    return first->runnable_seconds + fmax(helpers, process->teamwork.crowded_seconds);
}

/* A task's saving, within the limits that the work left sets. */
static double settle(const struct task *task, double cores)
{
    double least = fmax(task->left_seconds, task->load_seconds / cores);
    return fmax(fmin(task->saved_seconds, task->wall_seconds - least), 0);
}

/* The Flows, and then the runs. The caller frees the result. */
static struct task *cut_tasks(const struct profile *profile, const struct tally *saving,
                              uint32_t count)
{
    struct task *tasks = allocate(count, sizeof *tasks);
    AUTO_FREE struct program_cut *cuts = cut_programs(profile, saving);
    AUTO_FREE double *starts = allocate(count, sizeof *starts);
    AUTO_TALLY by_rank = {0};
    AUTO_TALLY spun = {0};
    AUTO_TALLY delayed = {0};
    VEC_EACH (process, profile->processes) {
        uint32_t at = process->flow != NONE ? process->flow : profile->flows.count + process->run;
        struct task *task = &tasks[at];
        if (task->wall_seconds == 0)
            starts[at] = process->start_seconds;
        task->wall_seconds =
            fmax(task->wall_seconds, process->start_seconds + process->wall_seconds - starts[at]);
        double saved = cut_process(profile, saving, VEC_INDEX(profile->processes, process),
                                   &cuts[process->program], task);
        uint32_t rank = (uint32_t)process->rank;
        tally_add(&by_rank, at, rank, saved);
        tally_add(&delayed, at, rank, delay_seconds(process));
        if (cuts[process->program].spinning > 0)
            tally_add(&spun, at, rank,
                      cuts[process->program].spinning * part_of_program(profile, process));
    }
    /* Spinning costs elapsed time only while it keeps work from a core. */
    VEC_EACH (sum, spun.sums)
        tally_add(&by_rank, sum->group, sum->item,
                  fmin(sum->seconds, tally_get(&delayed, sum->group, sum->item)));
    /* Ranks run side by side, so only the greatest of their savings counts. */
    VEC_EACH (sum, by_rank.sums)
        if (sum->item != NONE)
            tasks[sum->group].saved_seconds = fmax(tasks[sum->group].saved_seconds, sum->seconds);
    for (uint32_t i = 0; i < count; i++)
        tasks[i].saved_seconds += tally_get(&by_rank, i, NONE);
    return tasks;
}

/* The longest chain of Flows, once each has made its gain. */
static double critical_path_after(const struct profile *profile, const double *gains)
{
    const struct build *build = &profile->build;
    AUTO_FREE double *ends = allocate(build->steps.count, sizeof *ends);
    VEC_EACH (flow, profile->flows)
        if (flow->step != NONE)
            ends[flow->step] +=
                fmax(flow->work.seconds - gains[VEC_INDEX(profile->flows, flow)], 0);
    double longest = 0;
    for (uint32_t i = 0; i < build->steps.count; i++) {
        double start = 0;
        VEC_EACH (need, build->steps.items[i].needs)
            start = fmax(start, ends[*need]);
        ends[i] = start + ends[i] / build->steps.items[i].repeats;
        longest = fmax(longest, ends[i]);
    }
    return longest;
}

/* Ranks that were bound to cores, and recorded one by one, use more than any one of them had. */
static double known_cores(const struct profile *profile)
{
    double share = busy_share(profile);
    bool exceeded = profile->ranks.count > profile->machine.cores && share >= 1;
    return share < 0 || exceeded ? INFINITY : (double)profile->machine.cores;
}

double elapsed_gain(const struct profile *profile, const struct tally *saving)
{
    double cores = known_cores(profile);
    uint32_t count = profile->flows.count;
    VEC_EACH (process, profile->processes)
        if (profile->flows.count + process->run >= count)
            count = profile->flows.count + process->run + 1;
    AUTO_FREE struct task *tasks = cut_tasks(profile, saving, count);
    AUTO_FREE double *gains = allocate(count, sizeof *gains);
    struct task whole = {.wall_seconds = profile->elapsed_seconds};
    for (uint32_t i = 0; i < count; i++) {
        gains[i] = fmin(settle(&tasks[i], cores) + tasks[i].around_seconds, tasks[i].wall_seconds);
        whole.load_seconds += fmax(tasks[i].load_seconds - tasks[i].around_seconds, 0);
        whole.saved_seconds += gains[i];
        whole.left_seconds =
            fmax(whole.left_seconds, tasks[i].left_seconds - tasks[i].around_seconds);
    }
    whole.left_seconds = fmax(whole.left_seconds, critical_path_after(profile, gains));
    return settle(&whole, cores);
}

double above_roofline(const struct profile *profile, uint32_t function, double time)
{
    double whole = 0, least = 0;
    VEC_EACH (kernel, profile->roofline.kernels)
        if (kernel->function == function) {
            whole += kernel->seconds;
            least += kernel->least_seconds;
        }
    return time * (1 - ratio(least, whole));
}

const struct process *busiest_process(const struct profile *profile, uint32_t program)
{
    const struct process *busiest = NULL;
    VEC_EACH (process, profile->processes)
        if (process->program == program &&
            (!busiest || process->cpu_seconds > busiest->cpu_seconds))
            busiest = process;
    return busiest;
}

double threads_beside(const struct profile *profile, const struct process *process)
{
    double end = process->start_seconds + process->wall_seconds;
    double threads = 0;
    VEC_EACH (other, profile->processes) {
        double overlap = fmin(end, other->start_seconds + other->wall_seconds) -
                         fmax(process->start_seconds, other->start_seconds);
        if (other != process && other->host == process->host && overlap > 0)
            threads += (other->cpu_seconds + other->runnable_seconds) / other->wall_seconds *
                       overlap / process->wall_seconds;
    }
    return threads;
}
