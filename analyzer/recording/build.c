/* The files in which the SCons tool describes a workflow: its graph, and trials of threads. */
#include "base/json.h"
#include "recording/pack.h"
#include "recording/recording.h"

#include <string.h>
#include <unistd.h>

#define MAX_BUILD_BYTES ((size_t)1 << 30)
#define TUNE_FILE "tune.json"

static bool read_step(json_t *item, struct strings *pool, struct build *build)
{
    const char *target;
    json_t *needs;
    double time = -1;
    int is_flow = 0, cut = 0, pieces = 0, repeats = 1;
    if (json_unpack(item, "{s:s, s:o, s?F, s?b, s?b, s?i, s?i}", "target", &target, "needs", &needs,
                    "seconds", &time, "flow", &is_flow, "cut", &cut, "pieces", &pieces, "repeats",
                    &repeats) != 0 ||
        pieces < 0 || repeats < 1)
        return false;
    struct build_step *step = VEC_PUSH(build->steps);
    *step = (struct build_step){.target = intern(pool, target),
                                .is_flow = is_flow,
                                .timed = !is_flow && is_duration(time),
                                .cut_by_jobs = cut,
                                .pieces = (uint32_t)pieces,
                                .repeats = (uint32_t)repeats,
                                .flow = NONE};
    if (step->timed)
        step->work = (struct work){.seconds = time, .cpu_seconds = time};
    for (size_t i = 0; i < json_array_size(needs); i++) {
        json_int_t need = json_integer_value(json_array_get(needs, i));
        if (need < 0 || need >= VEC_INDEX(build->steps, step))
            return false;
        *VEC_PUSH(step->needs) = (uint32_t)need;
    }
    return true;
}

static bool read_graph(json_t *document, struct strings *pool, struct build *build)
{
    json_t *steps;
    int format, jobs, has_source = 0;
    if (json_unpack(document, "{s:i, s:i, s:F, s:F, s:F, s?b, s:o}", "format", &format, "jobs",
                    &jobs, "start_seconds", &build->start_seconds, "flow_seconds",
                    &build->flow_seconds, "process_seconds", &build->process_seconds, "source",
                    &has_source, "steps", &steps) != 0 ||
        format != 1 || jobs < 1 || !is_duration(build->start_seconds) ||
        !is_duration(build->flow_seconds) || !is_duration(build->process_seconds))
        return false;
    build->jobs = (uint32_t)jobs;
    build->has_source = has_source;
    for (size_t i = 0; i < json_array_size(steps); i++)
        if (!read_step(json_array_get(steps, i), pool, build))
            return false;
    return true;
}

/* A recording is outdated only while it has the record that it had then. */
static void note_outdated(struct recording *recording, const char *folder, const json_t *records)
{
    for (size_t i = 0; i < json_array_size(records); i++) {
        const char *name = json_string_value(json_array_get(records, i));
        AUTO_FREE char *path = format_text("%s/%s", folder, name ? name : "");
        if (name == NULL || access(path, F_OK) != 0)
            continue;
        const char *holder = folder_around(recording->pool, path);
        map_add(&recording->outdated,
                (uintptr_t)(is_pack(path) ? holder : folder_around(recording->pool, holder)), 0);
    }
}

static int by_threads(const void *left, const void *right)
{
    return COMPARE(((const struct timing *)left)->threads, ((const struct timing *)right)->threads);
}

static void add_trials(struct build_step *step, const json_t *threads, const json_t *times)
{
    step->trials.count = 0;
    for (size_t i = 0; i < json_array_size(threads); i++) {
        json_int_t count = json_integer_value(json_array_get(threads, i));
        double time = json_number_value(json_array_get(times, i));
        bool usable = count > 0 && count <= INT32_MAX && time > 1e-9 && is_duration(time);
        VEC_EACH (trial, step->trials)
            usable = usable && trial->threads != count;
        if (usable)
            *VEC_PUSH(step->trials) = (struct timing){(uint32_t)count, time};
    }
    VEC_SORT(step->trials, by_threads);
}

static void read_scaling(const json_t *scaling, struct strings *pool, struct build *build)
{
    struct map steps = {0};
    VEC_EACH (step, build->steps)
        *map_slot(&steps, (uintptr_t)step->target, 0) = VEC_INDEX(build->steps, step);
    for (size_t i = 0; i < json_array_size(scaling); i++) {
        const json_t *entry = json_array_get(scaling, i);
        const json_t *flows = json_object_get(entry, "flows");
        for (size_t k = 0; k < json_array_size(flows); k++) {
            const char *target = intern(pool, json_string_value(json_array_get(flows, k)));
            uint32_t index = map_get(&steps, (uintptr_t)target, 0);
            if (index != NONE)
                add_trials(&build->steps.items[index], json_object_get(entry, "threads"),
                           json_object_get(entry, "seconds"));
        }
    }
    map_deinit(&steps);
}

static void note_rebuilt(json_t *trials, bool chosen, struct recording *recording)
{
    size_t i;
    json_t *trial;
    const char *program, *flags;
    json_array_foreach (trials, i, trial)
        if (json_unpack(trial, "{s:s, s:s}", "program", &program, "flags", &flags) == 0)
            *map_slot(&recording->build.rebuilt, (uintptr_t)intern(recording->pool, program), 0) =
                chosen;
}

/* Leaves out what only fast=1 needs. */
static const char *tuning_results(json_t *document, struct strings *pool)
{
    if (json_unpack_ex(document, NULL, JSON_VALIDATE_ONLY, "{s:F, s:F, s:s, s:[], s:[]}",
                       "before_seconds", "after_seconds", "command", "choices", "rejected") != 0)
        return NULL;
    json_object_del(document, "flows");
    json_object_del(document, "programs");
    json_t *choices = json_object_get(document, "choices");
    for (size_t i = 0; i < json_array_size(choices); i++) {
        json_object_del(json_array_get(choices, i), "files");
        json_object_del(json_array_get(choices, i), "needs");
    }
    AUTO_FREE char *text = allocated(json_dumps(document, JSON_COMPACT));
    return intern(pool, text);
}

static bool read_tuning(struct recording *recording, const char *folder, struct error *error)
{
    AUTO_FREE char *path = format_text("%s/" TUNE_FILE, folder);
    if (access(path, F_OK) != 0)
        return true;
    json_t *document = json_read(path, MAX_BUILD_BYTES, error);
    if (document == NULL)
        return false;
    read_scaling(json_object_get(document, "scaling"), recording->pool, &recording->build);
    note_rebuilt(json_object_get(document, "rejected"), false, recording);
    note_rebuilt(json_object_get(document, "choices"), true, recording);
    recording->build.tuning = tuning_results(document, recording->pool);
    json_decref(document);
    return true;
}

bool build_read(struct recording *recording, const char *folder, struct error *error)
{
    AUTO_FREE char *path = format_text("%s/" BUILD_FILE, folder);
    json_t *document = json_read(path, MAX_BUILD_BYTES, error);
    if (document == NULL)
        return false;
    note_outdated(recording, folder, json_object_get(document, "outdated"));
    build_deinit(&recording->build);
    /* Several workflows, summed, have no one graph. */
    bool is_only = recording->builds_met++ == 0;
    bool ok = !is_only || read_graph(document, recording->pool, &recording->build);
    json_decref(document);
    if (ok)
        return read_tuning(recording, folder, error);
    build_deinit(&recording->build);
    return fail(error, "%s: damaged, or from a newer sfprof; 'scons profile=1' writes it anew",
                path);
}
