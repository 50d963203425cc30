/* The JSON report: its totals, and what it says of the code. */
#include "report/export/json.h"

#include "recording/machine.h"
#include "report/report.h"

#include <math.h>

enum { JSON_FORMAT = 1 };

static void emit_figure(struct json_writer *json, const char *key, const figures some,
                        enum metric metric)
{
    if (metrics[metric].unit == UNIT_SECONDS)
        emit_real(json, key, some[metric]);
    else
        emit_whole(json, key, llround(some[metric]));
}

void emit_spread(struct json_writer *json, const char *key, const struct spread *spread)
{
    if (spread->count == 0) {
        emit_null(json, key);
        return;
    }
    emit_open(json, key, '{');
    EMIT_FIELD(json, spread, count);
    EMIT_FIELD(json, spread, minimum);
    EMIT_FIELD(json, spread, mean);
    EMIT_FIELD(json, spread, maximum);
    EMIT_FIELD(json, spread, deviation);
    emit_close(json, '}');
}

void emit_place(struct json_writer *json, const struct profile *profile, uint32_t function,
                uint32_t line)
{
    emit_index(json, "function", function);
    EMIT_IF(json, "file", line != NONE, profile->lines.items[line].file);
    EMIT_IF(json, "line", line != NONE, profile->lines.items[line].line);
}

static void emit_function(struct json_writer *json, const struct function *function)
{
    static const char *const roles[] = {
        [ROLE_USER] = "user", [ROLE_LIBRARY] = "library", [ROLE_MARK] = "mark"};
    EMIT_FIELD(json, function, name);
    EMIT_FIELD(json, function, module);
    EMIT_FIELD(json, function, file);
    EMIT_IF(json, "line", function->line > 0, function->line);
    EMIT_IF(json, "calls", function->counted, function->calls);
    EMIT(json, "calls_at_least", function->calls);
    EMIT(json, "role", roles[function->role]);
    EMIT(json, "samples", llround(function->samples));
    emit_spread(json, "over_runs", &function->over_runs);
    emit_spread(json, "over_ranks", &function->over_ranks);
    EACH_METRIC (metric) {
        if (metrics[metric].self_field)
            emit_figure(json, metrics[metric].self_field, function->self, metric);
        if (metrics[metric].total_field)
            emit_figure(json, metrics[metric].total_field, function->total, metric);
    }
}

static void emit_arcs(struct json_writer *json, const struct profile *profile)
{
    emit_open(json, "arcs", '[');
    VEC_EACH (arc, profile->arcs) {
        if (arc->caller == NONE)
            continue;
        emit_open(json, NULL, '{');
        EMIT_FIELD(json, arc, caller);
        EMIT_FIELD(json, arc, callee);
        EMIT_IF(json, "calls", arc->counted, arc->calls);
        EMIT(json, "seconds", arc->total[METRIC_CPU]);
        EMIT_FIELD(json, arc, self_seconds);
        EMIT(json, "wait_seconds", arc->total[METRIC_WAIT]);
        emit_close(json, '}');
    }
    emit_close(json, ']');
}

static void emit_line(struct json_writer *json, const struct line *line)
{
    EMIT_FIELD(json, line, file);
    EMIT_FIELD(json, line, line);
    EMIT(json, "seconds", line_seconds(line));
    EMIT(json, "self_seconds", line->self[METRIC_CPU]);
    EMIT(json, "library_seconds", line->library[METRIC_CPU]);
    EMIT(json, "total_seconds", line->total[METRIC_CPU]);
    EMIT(json, "wait_seconds", line_wait_seconds(line));
    EMIT_FIELD(json, line, function);
    EMIT_IF(json, "calls", line->calls > 0, line->calls);
}

static void emit_finding(struct json_writer *json, const struct finding *finding)
{
    EMIT_FIELD(json, finding, kind);
    EMIT_FIELD(json, finding, message);
    emit_index(json, "function", finding->function);
    EMIT_FIELD(json, finding, gain_seconds);
    EMIT_FIELD(json, finding, command);
}

static void emit_wait(struct json_writer *json, const struct profile *profile,
                      const struct wait_site *wait)
{
    emit_place(json, profile, wait->function, wait->line);
    emit_index(json, "call", wait->call);
    EMIT(json, "kind", wait_kind_name(wait->kind));
    EMIT_FIELD(json, wait, seconds);
}

static void emit_allocation(struct json_writer *json, const struct profile *profile,
                            const struct allocation *allocation)
{
    emit_place(json, profile, allocation->function, allocation->line);
    emit_figure(json, "peak_bytes", allocation->sum, METRIC_HELD);
    emit_figure(json, "touched_bytes", allocation->sum, METRIC_TOUCHED);
    emit_figure(json, "allocated_bytes", allocation->sum, METRIC_ALLOCATED);
    emit_figure(json, "count", allocation->sum, METRIC_ALLOCATIONS);
}

static void emit_module(struct json_writer *json, const struct module_total *module)
{
    EMIT_FIELD(json, module, name);
    EMIT_FIELD(json, module, self_seconds);
}

static void emit_program(struct json_writer *json, const struct program *program)
{
    EMIT_FIELD(json, program, name);
    EMIT_FIELD(json, program, path);
    EMIT_FIELD(json, program, cpu_seconds);
    EMIT_FIELD(json, program, serial_seconds);
    EMIT_FIELD(json, program, parallel_seconds);
    EMIT_FIELD(json, program, openmp_wait_seconds);
    EMIT_FIELD(json, program, threads);
}

static void emit_region(struct json_writer *json, const struct region *region)
{
    EMIT_FIELD(json, region, function);
    EMIT_FIELD(json, region, file);
    EMIT_IF(json, "line", region->line > 0, region->line);
    EMIT_FIELD(json, region, threads);
    EMIT_FIELD(json, region, seconds);
    EMIT_FIELD(json, region, longest_seconds);
    EMIT_FIELD(json, region, mean_seconds);
    EMIT(json, "imbalance", region_imbalance(region));
}

static void emit_totals(struct json_writer *json, const struct profile *profile)
{
    EMIT_FIELD(json, profile, runs);
    EMIT_FIELD(json, profile, wall_seconds);
    EMIT(json, "cpu_seconds", profile->sum[METRIC_CPU]);
    EMIT(json, "wait_seconds", profile->sum[METRIC_WAIT]);
    EMIT_FIELD(json, profile, idle_seconds);
    EMIT_FIELD(json, profile, paused_seconds);
    EMIT_FIELD(json, profile, cut_seconds);
    EMIT_FIELD(json, profile, sample_seconds);
    EMIT(json, "samples", llround(profile->samples));
    EMIT_FIELD(json, profile, lost_samples);
    emit_spread(json, "cpu_over_runs", &profile->cpu_over_runs);
    emit_spread(json, "wall_over_runs", &profile->wall_over_runs);
    EMIT_FIELD(json, profile, elapsed_seconds);
    EMIT_FIELD(json, profile, peak_bytes);
    EMIT_FIELD(json, profile, waits_missing);
}

void emit_overview(struct json_writer *json, const struct profile *profile)
{
    EMIT(json, "format", JSON_FORMAT);
    AUTO_FREE char *title = profile_title(profile);
    EMIT(json, "title", title);
    emit_totals(json, profile);
    EMIT(json, "machine", machine_json(&profile->machine));
    EMIT_IF(json, "variables", profile->variables, json_loads(profile->variables, 0, NULL));
    EMIT_VALUES(json, "warnings", profile->warnings, *item);
    EMIT_OBJECTS(json, "findings", profile->findings, emit_finding(json, item));
    EMIT_OBJECTS(json, "functions", profile->functions, emit_function(json, item));
    emit_arcs(json, profile);
    EMIT_OBJECTS(json, "lines", profile->lines, emit_line(json, item));
    EMIT_OBJECTS(json, "waits", profile->waits, emit_wait(json, profile, item));
    EMIT_OBJECTS(json, "allocations", profile->allocations, emit_allocation(json, profile, item));
    emit_index(json, "largest_process", profile->largest_process);
    EMIT_OBJECTS(json, "modules", profile->modules, emit_module(json, item));
    EMIT_OBJECTS(json, "programs", profile->programs, emit_program(json, item));
    EMIT_OBJECTS(json, "regions", profile->regions, emit_region(json, item));
    emit_operations(json, profile);
    emit_roofline(json, &profile->roofline);
    if (profile->flows.count > 0)
        emit_outlook(json, profile);
}

bool report_json(const struct profile *profile, FILE *out, struct error *error)
{
    (void)error;
    struct json_writer json = {.out = out};
    emit_open(&json, NULL, '{');
    emit_overview(&json, profile);
    emit_processes_and_flows(&json, profile);
    emit_close(&json, '}');
    return true;
}
