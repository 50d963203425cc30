/* Plans as JSON. */
#include "report/export/json.h"
#include "report/plans.h"

enum { JSON_FORMAT = 1 };

static void emit_plan(struct json_writer *json, const char *key, const struct plan *plan,
                      const struct planning *planning)
{
    if (plan->jobs == 0) {
        emit_null(json, key);
        return;
    }
    emit_open(json, key, '{');
    EMIT_FIELD(json, plan, jobs);
    EMIT_FIELD(json, plan, threads);
    EMIT_FIELD(json, plan, seconds);
    EMIT_FIELD(json, plan, peak_bytes);
    AUTO_FREE char *command = plan_command(plan, planning->nodes);
    EMIT(json, "command", command);
    if (planning->nodes > 0) {
        EMIT(json, "jobs_per_node", plan->jobs / planning->nodes);
        AUTO_FREE char *request = plan_slurm_request(plan, planning);
        EMIT(json, "slurm", request);
    }
    emit_close(json, '}');
}

static void emit_critical_path(struct json_writer *json, const struct build *build)
{
    bool known = build->critical_path.count > 0;
    if (known)
        EMIT_VALUES(json, "critical_path", build->critical_path, build->steps.items[*item].target);
    else
        emit_null(json, "critical_path");
    EMIT_IF(json, "critical_seconds", known, build->critical_seconds);
}

void emit_outlook(struct json_writer *json, const struct profile *profile)
{
    const struct build *build = &profile->build;
    const struct planning one_machine = {.nodes = 0};
    double share = busy_share(profile);
    EMIT_IF(json, "busy_share", share >= 0, share);
    emit_critical_path(json, build);
    emit_plan(json, "best_plan", &profile->best_plan, &one_machine);
    emit_plan(json, "serial_plan", &profile->serial_plan, &one_machine);
    EMIT_IF(json, "tuning", build->tuning, json_loads(build->tuning, 0, NULL));
    EMIT_IF(json, "unrecorded_flows", build->jobs > 0, count_unrecorded(build));
}

void print_plans_json(const struct profile *profile, const struct planning *planning, FILE *out)
{
    struct json_writer *json = &(struct json_writer){.out = out};
    emit_open(json, NULL, '{');
    EMIT(json, "format", JSON_FORMAT);
    EMIT_FIELD(json, planning, cores);
    EMIT_FIELD(json, planning, memory_bytes);
    EMIT_IF(json, "nodes", planning->nodes > 0, planning->nodes);
    emit_open(json, "plans", '[');
    VEC_EACH (plan, planning->plans)
        emit_plan(json, NULL, plan, planning);
    emit_close(json, ']');
    emit_open(json, "cut_by_jobs", '[');
    VEC_EACH (step, profile->build.steps)
        if (step->cut_by_jobs)
            EMIT(json, NULL, step->target);
    emit_close(json, ']');
    EMIT_VALUES(json, "assumptions", planning->assumptions, *item);
    emit_critical_path(json, &profile->build);
    emit_close(json, '}');
}
