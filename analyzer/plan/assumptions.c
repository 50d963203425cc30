/* What a set of plans rests on. */
#include "plan/plan.h"
#include "plan/scaling.h"

#define ASSUME(planning, ...)                                                                      \
    (*VEC_PUSH((planning)->assumptions) = intern_format(&(planning)->strings, __VA_ARGS__))

/* Less time than this prints as none. */
#define LEAST_SECONDS 0.005

static const char *flows(struct planning *planning, uint32_t count)
{
    return intern_format(&planning->strings, "%u Flow%s", count, count == 1 ? "" : "s");
}

static void assume_times(const struct profile *profile, struct planning *planning)
{
    double cost = 0;
    double queued = 0;
    VEC_EACH (flow, profile->flows) {
        cost += flow->wall_seconds - flow->plain_seconds;
        queued += flow->plain_seconds - flow->work.seconds;
    }
    ASSUME(planning,
           "Everything is built anew, without sfprof. Flows take their recorded time, less %.2f s "
           "in all for the cost of recording and %.2f s of queueing for a core.",
           cost, queued);
    ASSUME(planning, "SCons takes %.2f s to start, and %.1f ms for each command, one at a time.",
           profile->build.start_seconds, 1000 * profile->build.flow_seconds);
    uint32_t unrecorded = count_unrecorded(&profile->build);
    if (unrecorded > 0)
        ASSUME(planning, "The times leave out %s with no recording.", flows(planning, unrecorded));
    uint32_t failed = count_failed(profile);
    if (failed > 0)
        ASSUME(planning, "The times are too short, as %s failed or did not finish.",
               flows(planning, failed));
    uint32_t untimed = 0;
    VEC_EACH (step, profile->build.steps)
        untimed += !step->is_flow && !step->timed;
    if (untimed > 0)
        ASSUME(planning,
               "The times leave out %u other command%s, such as compilations, which no recorded "
               "build ran.",
               untimed, untimed == 1 ? "" : "s");
}

static void assume_threads(const struct build *build, struct planning *planning)
{
    uint32_t counts[SCALING_TRIALS + 1] = {0};
    double spin = 0;
    VEC_EACH (step, build->steps) {
        counts[scaling_of(step)] += step->timed;
        spin += step->work.spin_seconds;
    }
    if (counts[SCALING_TRIALS] > 0)
        ASSUME(planning, "Thread scaling of %s comes from the trials of 'scons tune=1'.",
               flows(planning, counts[SCALING_TRIALS]));
    if (counts[SCALING_SERIAL_SHARE] > 0)
        ASSUME(planning,
               "Thread scaling of %s comes from the serial share, by Amdahl's law, which is the "
               "best case. 'scons tune=1' measures it.",
               flows(planning, counts[SCALING_SERIAL_SHARE]));
    if (counts[SCALING_TRIALS] + counts[SCALING_SERIAL_SHARE] == 0)
        ASSUME(planning, "No Flow was seen to share work among threads, so threads gain nothing.");
    if (spin >= LEAST_SECONDS)
        ASSUME(planning,
               "Idle OpenMP and OpenBLAS threads spun for %.2f s of CPU time. That grows with the "
               "threads, and goes away with one.",
               spin);
}

static void assume_pieces(const struct build *build, struct planning *planning)
{
    bool whole = false;
    bool cut = false;
    VEC_EACH (step, build->steps) {
        whole |= step->pieces > 1;
        cut |= step->cut_by_jobs && step->pieces == 0;
    }
    if (whole)
        ASSUME(planning,
               "-j cuts a Flow with split= into equal pieces, each with the memory of the "
               "whole. Cutting and joining the data take no time.");
    if (cut)
        ASSUME(planning, "Flows with split= stay in the pieces that they were recorded in. Record "
                         "with -j1 to have them cut anew for each plan.");
}

static void assume_machine(const struct profile *profile, struct planning *planning)
{
    ASSUME(planning,
           "Each core is as fast as the recorded one (%s). Flows compete for cores, but not for "
           "caches, memory bandwidth or the disk.",
           profile->machine.cpu ? profile->machine.cpu : "unknown");
    if (profile->machines_differ)
        ASSUME(planning,
               "The Flows were recorded on machines that differ; each keeps its own time.");
    ASSUME(planning, "A Flow holds its peak memory while it runs, on any number of threads. Memory "
                     "is that of the predicted schedule, without SCons's own.");
    if (planning->nodes > 0)
        ASSUME(planning,
               "Flows are dealt to the nodes in turn, as Madagascar does, and each takes %.1f s "
               "more for ssh. The nodes share the project and its DATAPATH.",
               SSH_SECONDS);
}

void plan_assumptions(const struct profile *profile, struct planning *planning)
{
    assume_times(profile, planning);
    assume_threads(&profile->build, planning);
    assume_pieces(&profile->build, planning);
    assume_machine(profile, planning);
}
