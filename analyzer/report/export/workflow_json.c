/* The JSON report's processes and Flows. */
#include "report/export/json.h"

static void emit_waits(struct json_writer *json, const double waits[WAIT_KINDS])
{
    emit_open(json, "waits", '{');
    for (enum wait_kind kind = 0; kind < WAIT_KINDS; kind++)
        if (waits[kind] > 0)
            EMIT(json, wait_kind_name(kind), waits[kind]);
    emit_close(json, '}');
}

static void emit_thread(struct json_writer *json, const struct thread *thread)
{
    EMIT_FIELD(json, thread, tid);
    EMIT_FIELD(json, thread, threads);
    EMIT_FIELD(json, thread, cpu_seconds);
    EMIT_FIELD(json, thread, openmp_wait_seconds);
    EMIT_FIELD(json, thread, wait_seconds);
    EMIT_FIELD(json, thread, runnable_seconds);
    emit_index(json, "hottest", thread->hottest);
}

static void emit_process(struct json_writer *json, const struct profile *profile,
                         const struct process *process)
{
    const struct program *program = &profile->programs.items[process->program];
    EMIT_FIELD(json, process, pid);
    EMIT_FIELD(json, process, host);
    EMIT_FIELD(json, process, run);
    EMIT(json, "program", program->name);
    EMIT_FIELD(json, program, path);
    EMIT_FIELD(json, process, command);
    EMIT_IF(json, "rank", process->rank >= 0, process->rank);
    EMIT(json, "threads", process->thread_count);
    EMIT_FIELD(json, process, complete);
    emit_index(json, "parent", process->parent);
    emit_index(json, "flow", process->flow);
    EMIT_FIELD(json, process, start_seconds);
    EMIT_FIELD(json, process, wall_seconds);
    EMIT_FIELD(json, process, cpu_seconds);
    EMIT_FIELD(json, process, system_seconds);
    EMIT_FIELD(json, process, wait_seconds);
    EMIT_FIELD(json, process, runnable_seconds);
    EMIT_FIELD(json, process, mpi_seconds);
    emit_waits(json, process->waits);
    EMIT_FIELD(json, process, peak_bytes);
    EMIT_FIELD(json, process, read_bytes);
    EMIT_FIELD(json, process, written_bytes);
    EMIT_OBJECTS(json, "thread_list", process->threads, emit_thread(json, item));
}

static void emit_started(struct json_writer *json, const struct started *started)
{
    EMIT_FIELD(json, started, name);
    EMIT_FIELD(json, started, runs);
    EMIT_FIELD(json, started, cpu_seconds);
}

static void emit_stage(struct json_writer *json, const struct stage *stage)
{
    EMIT_FIELD(json, stage, name);
    EMIT_FIELD(json, stage, process);
    EMIT_FIELD(json, stage, piped);
    EMIT_FIELD(json, stage, wall_seconds);
    EMIT_FIELD(json, stage, cpu_seconds);
    EMIT_FIELD(json, stage, wait_seconds);
    emit_waits(json, stage->waits);
    EMIT_FIELD(json, stage, peak_bytes);
    EMIT_FIELD(json, stage, read_bytes);
    EMIT_FIELD(json, stage, written_bytes);
    EMIT_OBJECTS(json, "started", stage->started, emit_started(json, item));
}

/* What a Flow is to the build. Those fields that need SCons's graph are null without it. */
static void emit_step(struct json_writer *json, const struct build *build, const struct flow *flow)
{
    EMIT_FIELD(json, flow, plain_seconds);
    EMIT(json, "alone_seconds", flow->work.seconds);
    EMIT(json, "work_seconds", flow->work.cpu_seconds);
    EMIT_FIELD(json, &flow->work, spin_seconds);
    EMIT_IF(json, "threads", flow->work.threads > 0, flow->work.threads);
    EMIT_FIELD(json, &flow->work, peak_bytes);
    emit_index(json, "order", flow->step);
    bool known = flow->step != NONE;
    if (known)
        EMIT_VALUES(json, "needs", flow->needs, *item);
    else
        emit_null(json, "needs");
    EMIT_IF(json, "critical", known, flow->critical);
    EMIT_IF(json, "cut_by_jobs", known, build->steps.items[flow->step].cut_by_jobs);
}

static void emit_flow(struct json_writer *json, const struct build *build, const struct flow *flow,
                      index_list processes)
{
    EMIT_FIELD(json, flow, target);
    EMIT_FIELD(json, flow, command);
    EMIT_FIELD(json, flow, wall_seconds);
    EMIT_FIELD(json, flow, cpu_seconds);
    EMIT_VALUES(json, "processes", processes, *item);
    EMIT_FIELD(json, flow, start_seconds);
    EMIT_FIELD(json, flow, wait_seconds);
    EMIT_IF(json, "status", flow->status >= 0, flow->status);
    EMIT_OBJECTS(json, "stages", flow->stages, emit_stage(json, item));
    emit_index(json, "bottleneck", flow->bottleneck);
    emit_index(json, "family", flow->family);
    emit_step(json, build, flow);
}

static void emit_flows(struct json_writer *json, const struct profile *profile)
{
    AUTO_FREE index_list *own = allocate(profile->flows.count, sizeof *own);
    VEC_EACH (process, profile->processes)
        if (process->flow != NONE)
            *VEC_PUSH(own[process->flow]) = VEC_INDEX(profile->processes, process);
    EMIT_OBJECTS(json, "flows", profile->flows,
                 emit_flow(json, &profile->build, item, own[VEC_INDEX(profile->flows, item)]));
    for (uint32_t i = 0; i < profile->flows.count; i++)
        VEC_FREE(own[i]);
}

static void emit_scons(struct json_writer *json, const struct build *build)
{
    if (build->jobs == 0) {
        emit_null(json, "scons");
        return;
    }
    emit_open(json, "scons", '{');
    EMIT_FIELD(json, build, jobs);
    EMIT_FIELD(json, build, start_seconds);
    EMIT_FIELD(json, build, flow_seconds);
    EMIT(json, "own_seconds", build_own_seconds(build));
    emit_close(json, '}');
}

static void emit_family(struct json_writer *json, const struct family *family)
{
    EMIT_FIELD(json, family, name);
    EMIT_FIELD(json, family, slowest);
    emit_spread(json, "wall_seconds", &family->wall_seconds);
    emit_spread(json, "cpu_seconds", &family->cpu_seconds);
}

void emit_processes_and_flows(struct json_writer *json, const struct profile *profile)
{
    EMIT_OBJECTS(json, "processes", profile->processes, emit_process(json, profile, item));
    if (profile->flows.count == 0)
        return;
    emit_scons(json, &profile->build);
    emit_flows(json, profile);
    EMIT_OBJECTS(json, "families", profile->families, emit_family(json, item));
}
