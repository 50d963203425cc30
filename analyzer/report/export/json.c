#include "report/export/json.h"
#include "recording/machine.h"

#include "base/json.h"
#include "report/plans.h"
#include "report/report.h"

#include <math.h>

enum { JSON_FORMAT = 1 };

static json_t *whole(double value)
{
    return json_integer(llround(value));
}

static json_t *figure(const figures some, enum metric metric)
{
    return metrics[metric].unit == UNIT_SECONDS ? json_real(some[metric]) : whole(some[metric]);
}

json_t *spread_json(const struct spread *spread)
{
    if (spread->count == 0)
        return json_null();
    return json_pack("{s:i, s:f, s:f, s:f, s:f}", "count", spread->count, "minimum",
                     spread->minimum, "mean", spread->mean, "maximum", spread->maximum, "deviation",
                     spread->deviation);
}

static json_t *waits_by_kind(const double *waits)
{
    json_t *object = json_object();
    for (int kind = 0; kind < WAIT_KINDS; kind++)
        if (waits[kind] > 0)
            json_object_set_new(object, wait_kind_name(kind), json_real(waits[kind]));
    return object;
}

static json_t *thread_json(const struct thread *thread)
{
    return json_pack("{s:i, s:i, s:f, s:f, s:f, s:f, s:o}", "tid", thread->tid, "threads",
                     thread->threads, "cpu_seconds", thread->cpu_seconds, "openmp_wait_seconds",
                     thread->openmp_wait_seconds, "wait_seconds", thread->wait_seconds,
                     "runnable_seconds", thread->runnable_seconds, "hottest",
                     reference(thread->hottest));
}

static json_t *process_json(const struct profile *profile, const struct process *process)
{
    const struct program *program = &profile->programs.items[process->program];
    return json_pack(
        "{s:i, s:o, s:i, s:o, s:o, s:o, s:o, s:i, s:b, s:o, s:o,"
        " s:f, s:f, s:f, s:f, s:f, s:f, s:f, s:o, s:I, s:I, s:I, s:o}",
        "pid", process->pid, "host", json_text(process->host), "run", process->run, "program",
        json_text(program->name), "path", json_text(program->path), "command",
        json_text(process->command), "rank", count_if(process->rank >= 0, process->rank), "threads",
        process->thread_count, "complete", process->complete, "parent", reference(process->parent),
        "flow", reference(process->flow), "start_seconds", process->start_seconds, "wall_seconds",
        process->wall_seconds, "cpu_seconds", process->cpu_seconds, "system_seconds",
        process->system_seconds, "wait_seconds", process->wait_seconds, "runnable_seconds",
        process->runnable_seconds, "mpi_seconds", process->mpi_seconds, "waits",
        waits_by_kind(process->waits), "peak_bytes", (json_int_t)process->peak_bytes, "read_bytes",
        (json_int_t)process->read_bytes, "written_bytes", (json_int_t)process->written_bytes,
        "thread_list", LIST(process->threads, thread_json(item)));
}

static json_t *function_json(const struct function *function)
{
    static const char *const roles[] = {
        [ROLE_USER] = "user", [ROLE_LIBRARY] = "library", [ROLE_MARK] = "mark"};
    json_t *object = json_pack(
        "{s:o, s:o, s:o, s:o, s:o, s:I, s:s, s:o, s:o, s:o}", "name", json_text(function->name),
        "module", json_text(function->module), "file", json_text(function->file), "line",
        count_if(function->line > 0, function->line), "calls",
        count_if(function->counted, function->calls), "calls_at_least", (json_int_t)function->calls,
        "role", roles[function->role], "samples", whole(function->samples), "over_runs",
        spread_json(&function->over_runs), "over_ranks", spread_json(&function->over_ranks));
    EACH_METRIC (metric) {
        if (metrics[metric].self_field)
            json_object_set_new(object, metrics[metric].self_field, figure(function->self, metric));
        if (metrics[metric].total_field)
            json_object_set_new(object, metrics[metric].total_field,
                                figure(function->total, metric));
    }
    return object;
}

static json_t *arcs_json(const struct profile *profile)
{
    json_t *list = json_array();
    VEC_EACH (arc, profile->arcs)
        if (arc->caller != NONE)
            json_array_append_new(
                list, json_pack("{s:i, s:i, s:o, s:f, s:f, s:f}", "caller", arc->caller, "callee",
                                arc->callee, "calls", count_if(arc->counted, arc->calls), "seconds",
                                arc->total[METRIC_CPU], "self_seconds", arc->self_seconds,
                                "wait_seconds", arc->total[METRIC_WAIT]));
    return list;
}

static json_t *line_json(const struct line *line)
{
    return json_pack("{s:o, s:i, s:f, s:f, s:f, s:f, s:f, s:i, s:o}", "file", json_text(line->file),
                     "line", line->line, "seconds", line_seconds(line), "self_seconds",
                     line->self[METRIC_CPU], "library_seconds", line->library[METRIC_CPU],
                     "total_seconds", line->total[METRIC_CPU], "wait_seconds",
                     line_wait_seconds(line), "function", line->function, "calls",
                     count_if(line->calls > 0, line->calls));
}

static json_t *finding_json(const struct finding *finding)
{
    return json_pack("{s:s, s:o, s:o, s:f, s:o}", "kind", finding->kind, "message",
                     json_text(finding->message), "function", reference(finding->function),
                     "gain_seconds", finding->gain_seconds, "command", json_text(finding->command));
}

static json_t *wait_json(const struct profile *profile, const struct wait_site *wait)
{
    const struct line *line = wait->line == NONE ? NULL : &profile->lines.items[wait->line];
    return json_pack("{s:i, s:o, s:o, s:o, s:s, s:f}", "function", wait->function, "file",
                     json_text(line ? line->file : NULL), "line",
                     count_if(line, line ? line->line : 0), "call", reference(wait->call), "kind",
                     wait_kind_name(wait->kind), "seconds", wait->seconds);
}

static json_t *allocation_json(const struct profile *profile, const struct allocation *allocation)
{
    const struct line *line =
        allocation->line == NONE ? NULL : &profile->lines.items[allocation->line];
    return json_pack("{s:i, s:o, s:o, s:o, s:o, s:o, s:o}", "function", allocation->function,
                     "file", json_text(line ? line->file : NULL), "line",
                     count_if(line, line ? line->line : 0), "peak_bytes",
                     figure(allocation->sum, METRIC_HELD), "touched_bytes",
                     figure(allocation->sum, METRIC_TOUCHED), "allocated_bytes",
                     figure(allocation->sum, METRIC_ALLOCATED), "count",
                     figure(allocation->sum, METRIC_ALLOCATIONS));
}

static json_t *module_json(const struct module_total *module)
{
    return json_pack("{s:o, s:f}", "name", json_text(module->name), "self_seconds",
                     module->self_seconds);
}

static json_t *started_json(const struct started *started)
{
    return json_pack("{s:o, s:i, s:f}", "name", json_text(started->name), "runs", started->runs,
                     "cpu_seconds", started->cpu_seconds);
}

static json_t *program_json(const struct program *program)
{
    return json_pack("{s:o, s:o, s:f, s:f, s:f, s:f, s:i}", "name", json_text(program->name),
                     "path", json_text(program->path), "cpu_seconds", program->cpu_seconds,
                     "serial_seconds", program->serial_seconds, "parallel_seconds",
                     program->parallel_seconds, "openmp_wait_seconds", program->openmp_wait_seconds,
                     "threads", program->threads);
}

static json_t *region_json(const struct region *region)
{
    return json_pack("{s:i, s:o, s:o, s:i, s:f, s:f, s:f, s:f}", "function", region->function,
                     "file", json_text(region->file), "line",
                     count_if(region->line > 0, region->line), "threads", region->threads,
                     "seconds", region->seconds, "longest_seconds", region->longest_seconds,
                     "mean_seconds", region->mean_seconds, "imbalance", region_imbalance(region));
}

static json_t *rank_json(const struct rank *rank)
{
    return json_pack("{s:i, s:o, s:f, s:f, s:f, s:f, s:f, s:f}", "rank", rank->rank, "host",
                     json_text(rank->host), "wall_seconds", rank->wall_seconds, "cpu_seconds",
                     rank->cpu_seconds, "wait_seconds", rank->wait_seconds, "mpi_seconds",
                     rank->mpi_seconds, "mpi_wait_seconds", rank->mpi_wait_seconds, "work_seconds",
                     rank->work_seconds);
}

static json_t *stage_json(const struct stage *stage)
{
    return json_pack(
        "{s:o, s:i, s:b, s:f, s:f, s:f, s:o, s:I, s:I, s:I, s:o}", "name", json_text(stage->name),
        "process", stage->process, "piped", stage->piped, "wall_seconds", stage->wall_seconds,
        "cpu_seconds", stage->cpu_seconds, "wait_seconds", stage->wait_seconds, "waits",
        waits_by_kind(stage->waits), "peak_bytes", (json_int_t)stage->peak_bytes, "read_bytes",
        (json_int_t)stage->read_bytes, "written_bytes", (json_int_t)stage->written_bytes, "started",
        LIST(stage->started, started_json(item)));
}

static json_t *flow_json(const struct flow *flow)
{
    return json_pack("{s:o, s:o, s:f, s:f, s:[], s:f, s:f, s:o, s:o, s:o, s:o}", "target",
                     json_text(flow->target), "command", json_text(flow->command), "wall_seconds",
                     flow->wall_seconds, "cpu_seconds", flow->cpu_seconds, "processes",
                     "start_seconds", flow->start_seconds, "wait_seconds", flow->wait_seconds,
                     "status", count_if(flow->status >= 0, flow->status), "stages",
                     LIST(flow->stages, stage_json(item)), "bottleneck",
                     reference(flow->bottleneck), "family", reference(flow->family));
}

/* What a Flow is to the build. Those fields that need SCons's graph are null without it. */
static json_t *flow_in_build_json(const struct profile *profile, const struct flow *flow)
{
    const struct build_step *step =
        flow->step == NONE ? NULL : &profile->build.steps.items[flow->step];
    json_t *object = flow_json(flow);
    json_t *more = json_pack(
        "{s:f, s:f, s:f, s:f, s:o, s:I, s:o, s:o, s:o, s:o}", "plain_seconds", flow->plain_seconds,
        "alone_seconds", flow->work.seconds, "work_seconds", flow->work.cpu_seconds, "spin_seconds",
        flow->work.spin_seconds, "threads", count_if(flow->work.threads > 0, flow->work.threads),
        "peak_bytes", (json_int_t)flow->work.peak_bytes, "order", reference(flow->step), "needs",
        step ? LIST(flow->needs, json_integer(*item)) : json_null(), "critical",
        step ? json_boolean(flow->critical) : json_null(), "cut_by_jobs",
        step ? json_boolean(step->cut_by_jobs) : json_null());
    json_object_update(object, more);
    json_decref(more);
    return object;
}

static json_t *scons_json(const struct build *build)
{
    if (build->jobs == 0)
        return json_null();
    return json_pack("{s:i, s:f, s:f, s:f}", "jobs", build->jobs, "start_seconds",
                     build->start_seconds, "flow_seconds", build->flow_seconds, "own_seconds",
                     build_own_seconds(build));
}

static json_t *family_json(const struct family *family)
{
    return json_pack("{s:o, s:i, s:o, s:o}", "name", json_text(family->name), "slowest",
                     family->slowest, "wall_seconds", spread_json(&family->wall_seconds),
                     "cpu_seconds", spread_json(&family->cpu_seconds));
}

static void add_workflow(json_t *document, const struct profile *profile)
{
    json_t *flows = LIST(profile->flows, flow_in_build_json(profile, item));
    VEC_EACH (process, profile->processes)
        if (process->flow != NONE)
            json_array_append_new(
                json_object_get(json_array_get(flows, process->flow), "processes"),
                json_integer(VEC_INDEX(profile->processes, process)));
    json_object_set_new(document, "scons", scons_json(&profile->build));
    add_outlook_json(document, profile);
    json_object_set_new(document, "flows", flows);
    json_object_set_new(document, "families", LIST(profile->families, family_json(item)));
}

json_t *profile_json(const struct profile *profile)
{
    json_t *document = allocated(json_pack(
        "{s:i, s:i, s:f, s:f, s:f, s:f, s:f, s:f, s:f, s:I, s:I, s:o, s:o}", "format", JSON_FORMAT,
        "runs", profile->runs, "wall_seconds", profile->wall_seconds, "cpu_seconds",
        profile->sum[METRIC_CPU], "wait_seconds", profile->sum[METRIC_WAIT], "idle_seconds",
        profile->idle_seconds, "paused_seconds", profile->paused_seconds, "cut_seconds",
        profile->cut_seconds, "sample_seconds", profile->sample_seconds, "samples",
        (json_int_t)llround(profile->samples), "lost_samples", (json_int_t)profile->lost_samples,
        "cpu_over_runs", spread_json(&profile->cpu_over_runs), "wall_over_runs",
        spread_json(&profile->wall_over_runs)));
    AUTO_FREE char *title = profile_title(profile);
    json_object_set_new(document, "title", json_text(title));
    json_object_set_new(document, "elapsed_seconds", json_real(profile->elapsed_seconds));
    json_object_set_new(document, "peak_bytes", json_integer((json_int_t)profile->peak_bytes));
    json_object_set_new(document, "machine", machine_json(&profile->machine));
    json_object_set_new(document, "variables",
                        profile->variables ? json_loads(profile->variables, 0, NULL) : json_null());
    json_object_set_new(document, "waits_missing", json_boolean(profile->waits_missing));
    json_object_set_new(document, "warnings", LIST(profile->warnings, json_text(*item)));
    json_object_set_new(document, "findings", LIST(profile->findings, finding_json(item)));
    json_object_set_new(document, "processes",
                        LIST(profile->processes, process_json(profile, item)));
    json_object_set_new(document, "functions", LIST(profile->functions, function_json(item)));
    json_object_set_new(document, "arcs", arcs_json(profile));
    json_object_set_new(document, "lines", LIST(profile->lines, line_json(item)));
    json_object_set_new(document, "waits", LIST(profile->waits, wait_json(profile, item)));
    json_object_set_new(document, "allocations",
                        LIST(profile->allocations, allocation_json(profile, item)));
    json_object_set_new(document, "largest_process", reference(profile->largest_process));
    json_object_set_new(document, "modules", LIST(profile->modules, module_json(item)));
    json_object_set_new(document, "programs", LIST(profile->programs, program_json(item)));
    json_object_set_new(document, "regions", LIST(profile->regions, region_json(item)));
    json_object_set_new(document, "ranks", LIST(profile->ranks, rank_json(item)));
    add_operations_json(document, profile);
    add_roofline_json(document, &profile->roofline);
    if (profile->flows.count > 0)
        add_workflow(document, profile);
    return document;
}

bool report_json(const struct profile *profile, FILE *out, struct error *error)
{
    (void)error;
    json_t *document = profile_json(profile);
    json_dumpf(document, out, JSON_INDENT(1) | JSON_REAL_PRECISION(12));
    json_decref(document);
    putc('\n', out);
    return true;
}
