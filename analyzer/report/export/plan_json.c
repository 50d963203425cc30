/* Plans as JSON. */
#include "base/json.h"
#include "report/plans.h"

enum { JSON_FORMAT = 1 };

static json_t *plan_json(const struct plan *plan, uint32_t nodes)
{
    if (plan->jobs == 0)
        return json_null();
    AUTO_FREE char *command = plan_command(plan, nodes);
    return json_pack("{s:i, s:i, s:f, s:I, s:s}", "jobs", plan->jobs, "threads", plan->threads,
                     "seconds", plan->seconds, "peak_bytes", (json_int_t)plan->peak_bytes,
                     "command", command);
}

static void add_critical_path(json_t *document, const struct build *build)
{
    bool known = build->critical_path.count > 0;
    json_t *path = known ? json_array() : json_null();
    VEC_EACH (index, build->critical_path)
        json_array_append_new(path, json_text(build->steps.items[*index].target));
    json_object_set_new(document, "critical_path", path);
    json_object_set_new(document, "critical_seconds",
                        known ? json_real(build->critical_seconds) : json_null());
}

void add_outlook_json(json_t *document, const struct profile *profile)
{
    double share = busy_share(profile);
    json_object_set_new(document, "busy_share", share >= 0 ? json_real(share) : json_null());
    add_critical_path(document, &profile->build);
    json_object_set_new(document, "best_plan", plan_json(&profile->best_plan, 0));
    json_object_set_new(document, "serial_plan", plan_json(&profile->serial_plan, 0));
    const char *tuning = profile->build.tuning;
    json_object_set_new(document, "tuning", tuning ? json_loads(tuning, 0, NULL) : json_null());
    json_object_set_new(document, "unrecorded_flows",
                        profile->build.jobs ? json_integer(count_unrecorded(&profile->build))
                                            : json_null());
}

static json_t *plans_json(const struct planning *planning)
{
    json_t *plans = json_array();
    VEC_EACH (plan, planning->plans) {
        json_t *object = plan_json(plan, planning->nodes);
        if (planning->nodes > 0) {
            AUTO_FREE char *request = plan_slurm_request(plan, planning);
            json_object_set_new(object, "jobs_per_node",
                                json_integer(plan->jobs / planning->nodes));
            json_object_set_new(object, "slurm", json_text(request));
        }
        json_array_append_new(plans, object);
    }
    return plans;
}

void print_plans_json(const struct profile *profile, const struct planning *planning, FILE *out)
{
    json_t *cut = json_array();
    VEC_EACH (step, profile->build.steps)
        if (step->cut_by_jobs)
            json_array_append_new(cut, json_text(step->target));
    json_t *assumptions = json_array();
    VEC_EACH (assumption, planning->assumptions)
        json_array_append_new(assumptions, json_text(*assumption));
    json_t *document = allocated(
        json_pack("{s:i, s:i, s:I, s:o, s:o, s:o, s:o}", "format", JSON_FORMAT, "cores",
                  planning->cores, "memory_bytes", (json_int_t)planning->memory_bytes, "nodes",
                  planning->nodes ? json_integer(planning->nodes) : json_null(), "plans",
                  plans_json(planning), "cut_by_jobs", cut, "assumptions", assumptions));
    add_critical_path(document, &profile->build);
    json_dumpf(document, out, JSON_INDENT(1) | JSON_REAL_PRECISION(12));
    json_decref(document);
    putc('\n', out);
}
