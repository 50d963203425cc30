/* A workflow's Flows, and the stages of their pipes. */
#include "assemble/assembly.h"
#include "base/clock.h"
#include "base/secrets.h"
#include "model/programs.h"

#include <math.h>
#include <string.h>

/* A stage holds its pipe up if it is busy for this share of the pipe's time, for this many times
 * longer than any other stage, and for longer than starting a program takes. */
#define BUSY_SHARE 0.5
#define BUSY_LEAD 1.5
#define BUSY_SECONDS 0.05

/* Whether an image only starts the programs that a command names. */
static bool is_scaffold(const struct image *image)
{
    const char *name = base_name(image->program);
    return is_wrapper(name) || (is_shell(name) && image->arguments.count > 1 &&
                                !strcmp(image->arguments.items[1], "-c"));
}

/* A script goes by its own name, and not its interpreter's. */
static const char *stage_name(const struct image *image)
{
    const char *name = base_name(image->program);
    const char *script = script_of(image);
    if (script)
        return base_name(script);
    bool interprets = is_shell(name) || starts_with(name, "perl");
    if (interprets && image->arguments.count > 1 && *image->arguments.items[1] != '-')
        return base_name(image->arguments.items[1]);
    return image->arguments.count > 0 ? base_name(image->arguments.items[0]) : name;
}

static void add_to_stage(struct stage *stage, const struct process *first,
                         const struct process *process)
{
    stage->wall_seconds = fmax(stage->wall_seconds, process->start_seconds + process->wall_seconds -
                                                        first->start_seconds);
    stage->cpu_seconds += process->cpu_seconds;
    stage->runnable_seconds += process->runnable_seconds;
    stage->wait_seconds += process->wait_seconds;
    for (int kind = 0; kind < WAIT_KINDS; kind++)
        stage->waits[kind] += process->waits[kind];
    if (process->peak_bytes > stage->peak_bytes)
        stage->peak_bytes = process->peak_bytes;
    stage->read_bytes += process->read_bytes;
    stage->written_bytes += process->written_bytes;
}

static void add_started(struct stage *stage, const char *name, const struct process *process,
                        bool is_run)
{
    if (name == stage->name)
        return;
    uint32_t index = 0;
    while (index < stage->started.count && stage->started.items[index].name != name)
        index++;
    if (index == stage->started.count)
        VEC_PUSH(stage->started)->name = name;
    stage->started.items[index].runs += is_run;
    stage->started.items[index].cpu_seconds += process->cpu_seconds;
}

/* The order of the command is that in which the shell forked. */
static int by_birth(const void *left, const void *right, void *images)
{
    const struct sfp_header *one =
        &((struct image *)images)[((const struct stage *)left)->process].header;
    const struct sfp_header *other =
        &((struct image *)images)[((const struct stage *)right)->process].header;
    int order = COMPARE(one->birth_ticks, other->birth_ticks);
    return order ? order : COMPARE(one->pid, other->pid);
}

/* Considers the pipe of the stages from `first` up to `end`. */
static void find_bottleneck(struct flow *flow, uint32_t first, uint32_t end)
{
    const struct stage *stages = flow->stages.items;
    uint32_t slowest = first;
    for (uint32_t i = first; i < end; i++)
        if (stage_busy_seconds(&stages[i]) > stage_busy_seconds(&stages[slowest]))
            slowest = i;
    double busy = stage_busy_seconds(&stages[slowest]);
    for (uint32_t i = first; i < end; i++)
        if (busy < BUSY_SHARE * stages[i].wall_seconds ||
            (i != slowest && busy < BUSY_LEAD * stage_busy_seconds(&stages[i])))
            return;
    if (end - first > 1 && busy >= BUSY_SECONDS &&
        (flow->bottleneck == NONE || busy > stage_busy_seconds(&stages[flow->bottleneck])))
        flow->bottleneck = slowest;
}

static void link_stages(const struct recording *recording, struct flow *flow)
{
    struct stage *stages = flow->stages.items;
    if (flow->stages.count == 0)
        return;
    qsort_r(stages, flow->stages.count, sizeof *stages, by_birth, recording->images.items);
    uint32_t first = 0;
    for (uint32_t i = 1; i < flow->stages.count; i++) {
        uint64_t input = recording->images.items[stages[i].process].header.stdin_pipe;
        stages[i].piped =
            input != 0 &&
            input == recording->images.items[stages[i - 1].process].header.stdout_pipe;
        if (!stages[i].piped) {
            find_bottleneck(flow, first, i);
            first = i;
        }
    }
    find_bottleneck(flow, first, flow->stages.count);
}

static struct flow describe(const struct assembly *assembly, const struct record *record)
{
    AUTO_FREE char *command = mask_command(record->command);
    struct span span = selected_span(assembly, record->start_ns, record->wall_ns);
    return (struct flow){
        .target = record->flow,
        .command = intern(&assembly->profile->strings, command),
        .status = record->status,
        .start_seconds = span.start,
        .wall_seconds = span.length,
        .bottleneck = NONE,
        .family = NONE,
        .work.threads = record->threads,
        .step = NONE,
    };
}

static void add_to_flow(struct assembly *assembly, struct flow *flow, uint32_t index,
                        uint32_t *stage_of)
{
    struct profile *profile = assembly->profile;
    const struct process *process = &profile->processes.items[index];
    const struct image *image = &assembly->recording->images.items[index];
    flow->cpu_seconds += process->cpu_seconds;
    flow->wait_seconds += process->wait_seconds;
    if (flow->status < 0)
        flow->wall_seconds =
            fmax(flow->wall_seconds,
                 process->start_seconds + process->wall_seconds - flow->start_seconds);

    const struct ancestry *ancestry = assembly->lineage->ancestry;
    bool inherits =
        process->parent != NONE && ancestry[process->parent].record == ancestry[index].record;
    stage_of[index] = inherits ? stage_of[process->parent] : NONE;
    if (stage_of[index] == NONE && !is_scaffold(image)) {
        stage_of[index] = flow->stages.count;
        *VEC_PUSH(flow->stages) =
            (struct stage){.process = index, .name = intern(&profile->strings, stage_name(image))};
    }
    if (stage_of[index] != NONE) {
        struct stage *stage = &flow->stages.items[stage_of[index]];
        add_to_stage(stage, &profile->processes.items[stage->process], process);
        if (!is_scaffold(image))
            add_started(stage, intern(&profile->strings, stage_name(image)), process,
                        !image->forked);
    }
}

/* A record's Flow or pipeline, made on first mention. `place_of` counts from 1. */
static struct flow *flow_of(struct assembly *assembly, uint32_t index, uint32_t *place_of)
{
    struct profile *profile = assembly->profile;
    const struct record *record = &assembly->recording->records.items[index];
    if (place_of[index] == 0) {
        *(record->flow ? VEC_PUSH(profile->flows) : VEC_PUSH(profile->pipelines)) =
            describe(assembly, record);
        place_of[index] = record->flow ? profile->flows.count : profile->pipelines.count;
    }
    return (record->flow ? profile->flows.items : profile->pipelines.items) + place_of[index] - 1;
}

void add_flows(struct assembly *assembly)
{
    struct profile *profile = assembly->profile;
    const struct recording *recording = assembly->recording;
    AUTO_FREE uint32_t *place_of = allocate(recording->records.count, sizeof *place_of);
    AUTO_FREE uint32_t *stage_of = allocate(profile->processes.count, sizeof *stage_of);
    for (uint32_t i = 0; i < profile->processes.count; i++) {
        uint32_t record = assembly->lineage->ancestry[i].record;
        if (record == NONE)
            continue;
        struct flow *flow = flow_of(assembly, record, place_of);
        add_to_flow(assembly, flow, i, stage_of);
        if (flow->target)
            profile->processes.items[i].flow = VEC_INDEX(profile->flows, flow);
    }
    for (uint32_t i = 0; i < recording->records.count; i++) {
        if (place_of[i] == 0)
            continue;
        struct flow *flow = flow_of(assembly, i, place_of);
        if (assembly->lineage->whole_runs && !assembly->selection->by_time)
            flow->cpu_seconds =
                fmax(flow->cpu_seconds, seconds(recording->records.items[i].cpu_ns));
        link_stages(recording, flow);
    }
}
