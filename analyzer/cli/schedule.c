/* sfprof schedule
 *
 * Reads {jobs, cores, start_seconds, flow_seconds, flows: [{seconds, cpu_seconds, needs: [index]}]}
 * from standard input, and prints {seconds}: how long SCons would take. */
#include "plan/schedule.h"
#include "base/json.h"
#include "cli/commands.h"

static bool read_task(json_t *flows, size_t index, struct task *task, struct error *error)
{
    json_error_t cause;
    json_t *needs = NULL;
    if (json_unpack_ex(json_array_get(flows, index), &cause, 0, "{s:F, s?F, s?o}", "seconds",
                       &task->seconds, "cpu_seconds", &task->cpu_seconds, "needs", &needs) != 0)
        return fail(error, "schedule: flows[%zu]: %s", index, cause.text);
    if (!is_duration(task->seconds) || !is_duration(task->cpu_seconds))
        return fail(error, "schedule: flows[%zu]: a time is negative or too large", index);
    if (needs && !json_is_array(needs))
        return fail(error, "schedule: flows[%zu]: needs is not a list", index);
    for (size_t i = 0; i < json_array_size(needs); i++) {
        const json_t *need = json_array_get(needs, i);
        if (!json_is_integer(need) || (size_t)json_integer_value(need) >= json_array_size(flows))
            return fail(error, "schedule: flows[%zu]: needs[%zu] is not a Flow's index", index, i);
        *VEC_PUSH(task->needs) = (uint32_t)json_integer_value(need);
    }
    return true;
}

static bool read_schedule(json_t *document, struct schedule *schedule, struct error *error)
{
    json_error_t cause;
    json_t *flows;
    int jobs, cores;
    if (json_unpack_ex(document, &cause, 0, "{s:i, s:i, s?F, s?F, s:o}", "jobs", &jobs, "cores",
                       &cores, "start_seconds", &schedule->start_seconds, "flow_seconds",
                       &schedule->flow_seconds, "flows", &flows) != 0)
        return fail(error, "schedule: %s", cause.text);
    if (jobs < 1 || cores < 0 || !is_duration(schedule->start_seconds) ||
        !is_duration(schedule->flow_seconds) || !json_is_array(flows))
        return fail(error,
                    "schedule takes jobs from 1, cores and times from 0, and a list of flows");
    schedule->jobs = (uint32_t)jobs;
    schedule->cores = (uint32_t)cores;
    for (size_t i = 0; i < json_array_size(flows); i++)
        if (!read_task(flows, i, VEC_PUSH(schedule->tasks), error))
            return false;
    return true;
}

int command_schedule(int argc, char **argv, struct error *error)
{
    (void)argv;
    if (argc > 1) {
        error_set(error, "schedule takes JSON on standard input; it is for the SCons tool");
        return EXIT_USAGE;
    }
    json_error_t cause;
    json_t *document = json_loadf(stdin, 0, &cause);
    struct schedule schedule = {0};
    struct outcome outcome;
    bool ok = document ? read_schedule(document, &schedule, error)
                       : fail(error, "schedule: standard input is not JSON: %s", cause.text);
    ok = ok && schedule_run(&schedule, &outcome, error);
    if (ok)
        printf("{\"seconds\": %.6f}\n", outcome.seconds);
    json_decref(document);
    schedule_deinit(&schedule);
    return ok ? EXIT_SUCCESS : EXIT_USAGE;
}
