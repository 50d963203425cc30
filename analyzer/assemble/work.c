/* What each Flow would need with no profiler, and with the cores to itself. */
#include "assemble/assembly.h"

#include <math.h>
#include <string.h>

/* What recording costs, from docs/figures.md. The SCons tool measures the last in each build. */
#define SAMPLING_SHARE 0.017
#define CALL_SECONDS 3e-9
#define PROCESS_SECONDS 0.001
/* Some of a Flow is always its own, however high the estimate of that cost. */
#define MOST_COST_SHARE 0.9

struct load {
    double cost_seconds; /* the CPU time that recording added */
    double runnable_seconds;
    double crowded_seconds;
    double longest_seconds; /* the most that a main thread worked */
    double piece_seconds;   /* the CPU time of the processes that sfomp started */
};

static void add_process(const struct assembly *assembly, uint32_t index, bool is_piece,
                        struct load *load)
{
    struct profile *profile = assembly->profile;
    const struct process *process = &profile->processes.items[index];
    double cost = profile->build.jobs ? profile->build.process_seconds : PROCESS_SECONDS;
    cost += SAMPLING_SHARE * process->cpu_seconds;
    cost += CALL_SECONDS * (double)assembly->calls_by_process[index];
    load->cost_seconds += cost;
    load->runnable_seconds += process->runnable_seconds;
    load->crowded_seconds += process->teamwork.crowded_seconds;
    if (process->threads.count > 0) {
        const struct thread *first = process->threads.items;
        load->longest_seconds =
            fmax(load->longest_seconds, first->cpu_seconds - first->openmp_wait_seconds - cost);
    }
    struct work *work = &profile->flows.items[process->flow].work;
    work->spin_seconds += process->teamwork.spin_seconds;
    if (is_piece) {
        load->piece_seconds += process->cpu_seconds - process->teamwork.spin_seconds;
    } else {
        work->parallel_seconds += process->teamwork.parallel_seconds;
        work->team_seconds += process->teamwork.team_seconds;
    }
}

/* For part of its wall time a Flow had a thread that ran or queued. That part shrinks as the sum of
 * running and queueing does, and the rest stays. */
static void settle(struct flow *flow, const struct load *load)
{
    struct work *work = &flow->work;
    flow->plain_seconds = work->seconds = flow->wall_seconds;
    if (!(flow->cpu_seconds > 0))
        return;
    double own = 1 - fmin(load->cost_seconds / flow->cpu_seconds, MOST_COST_SHARE);
    double wanted = flow->cpu_seconds + load->runnable_seconds;
    double busy = fmin(flow->wall_seconds, wanted);
    double blocked = flow->wall_seconds - busy;
    flow->plain_seconds = blocked + own * busy;
    double running = own * (busy * flow->cpu_seconds / wanted - load->crowded_seconds);
    work->seconds = fmin(fmax(blocked + running, load->longest_seconds), flow->plain_seconds);
    work->cpu_seconds = own * fmax(flow->cpu_seconds - work->spin_seconds, 0);
    work->spin_seconds = own * fmax(work->spin_seconds - 2 * load->crowded_seconds, 0);
    work->parallel_seconds = own * (work->parallel_seconds + load->piece_seconds);
    work->team_seconds = own * (work->team_seconds + load->piece_seconds / fmax(work->threads, 1));
}

void add_work(struct assembly *assembly)
{
    struct profile *profile = assembly->profile;
    AUTO_FREE struct load *loads = allocate(profile->flows.count, sizeof *loads);
    /* Madagascar's sfomp, behind split=[..., 'omp'], starts a process for each thread. */
    AUTO_FREE bool *is_piece = allocate(profile->processes.count, sizeof *is_piece);
    for (uint32_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        if (process->parent != NONE) {
            uint32_t starter = profile->processes.items[process->parent].program;
            is_piece[i] = is_piece[process->parent] ||
                          strcmp(profile->programs.items[starter].name, "sfomp") == 0;
        }
        if (process->flow != NONE)
            add_process(assembly, i, is_piece[i], &loads[process->flow]);
    }
    VEC_EACH (flow, profile->flows)
        settle(flow, &loads[VEC_INDEX(profile->flows, flow)]);
}
