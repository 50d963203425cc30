/* Adding one process's samples to a profile. */
#include "assemble/account.h"

#include <math.h>
#include <string.h>

/* A thread works if it uses this share of the CPU time of the busiest one. */
#define WORKING_SHARE 0.05

static void add_activity(struct assembly *assembly, const struct process *process, uint32_t thread,
                         uint32_t frame, const struct sample *sample)
{
    if (!assembly->selection->with_activities)
        return;
    uint32_t index = VEC_INDEX(assembly->profile->processes, process);
    bool timed = sample->end >= 0;
    struct span span = {process->start_seconds, process->wall_seconds};
    if (timed) {
        uint64_t start_ns = assembly->recording->images.items[index].header.start_ns;
        span.start = lineage_span(assembly->lineage, start_ns, 0).start + sample->start;
        span.length = (double)sample->end - sample->start;
        span = selected_part(assembly->selection, span);
    }
    *VEC_PUSH(assembly->profile->activities) = (struct activity){
        index,        thread, frame, sample->metric, timed, span.start, span.start + span.length,
        sample->value};
}

static void add_to_run(struct assembly *assembly, const struct process *process, uint32_t function,
                       double time)
{
    *VEC_PUSH(assembly->by_run) = (struct sum){process->run, function, time};
}

static void add_value(struct assembly *assembly, const struct process *process, uint32_t frame,
                      enum metric metric, double value)
{
    struct profile *profile = assembly->profile;
    profile->frames.items[frame].self[metric] += value;
    profile->sum[metric] += value;
    if (metric != METRIC_CPU)
        return;
    uint32_t function = profile->frames.items[frame].function;
    profile->programs.items[process->program].cpu_seconds += value;
    if (process->rank >= 0)
        tally_add(&assembly->by_rank, (uint32_t)process->rank, function, value);
}

static void charge(struct assembly *assembly, const struct process *process, uint32_t thread,
                   uint32_t frame, const struct sample *sample)
{
    add_activity(assembly, process, thread, frame, sample);
    add_value(assembly, process, frame, sample->metric, sample->value);
}

void add_unrecorded_time(struct assembly *assembly, const struct process *process,
                         const char *program, struct span span, double time)
{
    if (time <= 0)
        return;
    struct catalog *catalog = &assembly->catalog;
    uint32_t caller = program ? catalog_frame(catalog, process->program, NONE,
                                              catalog_mark(catalog, program), NONE)
                              : NONE;
    uint32_t frame = catalog_frame(catalog, process->program, caller,
                                   catalog_mark(catalog, MARK_UNRECORDED), NONE);
    struct process unranked = *process;
    unranked.rank = -1;
    add_value(assembly, &unranked, frame, METRIC_CPU, time);
    add_to_run(assembly, process, assembly->profile->frames.items[frame].function, time);
    uint32_t index = VEC_INDEX(assembly->profile->processes, process);
    if (assembly->selection->with_activities)
        *VEC_PUSH(assembly->profile->activities) = (struct activity){
            index, NONE, frame, METRIC_CPU, false, span.start, span.start + span.length, time};
}

/* Each program has a row of its own for this time, which is most of a short process's. Recordings
 * with no time axis keep the single row that their reports have always had. */
static uint32_t unsampled_frame(struct account *account, uint32_t parent)
{
    struct catalog *catalog = &account->assembly->catalog;
    uint32_t program = account->process->program;
    uint32_t function = account->image->timed ? catalog_mark_in(catalog, MARK_UNSAMPLED, program)
                                              : catalog_mark(catalog, MARK_UNSAMPLED);
    return catalog_frame(catalog, program, parent, function, NONE);
}

static uint32_t frame_of(struct account *account, const struct stack *stack,
                         const struct sample *sample)
{
    if (stack->leaf.module == NONE && stack->leaf.offset == SFP_MARK_UNSAMPLED)
        return unsampled_frame(account, stack->frame);
    /* Memory is recorded from inside the profiler's own wrappers. */
    bool in_wrapper =
        metrics[sample->metric].unit == UNIT_BYTES || sample->metric == METRIC_ALLOCATIONS;
    return in_wrapper && stack->frame != NONE ? stack->frame : stack->own;
}

static void add_instruction(struct assembly *assembly, const struct stack *stack,
                            const struct sample *sample)
{
    struct catalog *catalog = &assembly->catalog;
    struct profile *profile = assembly->profile;
    uint32_t *slot = map_slot(&assembly->instructions, stack->leaf.module, stack->leaf.offset);
    if (*slot == NONE) {
        struct code_site code_site = catalog_code_site(catalog, stack->leaf);
        struct instruction instruction = {
            .module = assembly->recording->modules.items[code_site.module].paths.items[0],
            .address = stack->leaf.offset,
            .opener = catalog_opener(catalog, code_site),
            .function = catalog_function(catalog, code_site, innermost(code_site)),
            .line = catalog_line(catalog, code_site, innermost(code_site)),
            .code = code_site.site->code,
        };
        instruction.code.producer = code_site.routine->producer;
        *slot = profile->instructions.count;
        *VEC_PUSH(profile->instructions) = instruction;
    }
    struct instruction *instruction = &profile->instructions.items[*slot];
    instruction->seconds += sample->value;
    instruction->denormal_seconds += stack->denormal ? sample->value : 0;
}

static void add_cpu(struct account *account, const struct stack *stack, uint32_t thread,
                    uint32_t frame, const struct sample *sample)
{
    struct profile *profile = account->assembly->profile;
    profile->frames.items[frame].samples += sample->count;
    profile->samples += sample->count;
    account->process->cpu_seconds += sample->value;
    account->process->threads.items[thread].cpu_seconds += sample->value;
    tally_add(&account->functions, thread, profile->frames.items[frame].function, sample->value);
    add_parallelism(account, stack, thread, sample);
    if (account->rank && stack->zone != ZONE_MPI)
        account->rank->work_seconds += sample->value;
    if (stack->leaf.module != NONE && stack->zone == ZONE_PLAIN &&
        !account->assembly->recording->modules.items[stack->leaf.module].python)
        add_instruction(account->assembly, stack, sample);
}

/* What CPU time and waiting have in common. */
static void add_time(struct account *account, const struct stack *stack,
                     const struct sample *sample)
{
    if (stack->zone == ZONE_MPI)
        account->process->mpi_seconds += sample->value;
    if (stack->zone == ZONE_MPI && account->rank && stack->waiting)
        account->rank->mpi_wait_seconds += sample->value;
}

static void add_sample(struct account *account, const struct stack *stack, struct sample sample)
{
    struct assembly *assembly = account->assembly;
    struct profile *profile = assembly->profile;
    const struct node *node = &assembly->tables.nodes.items[sample.node];
    if (sample.metric == METRIC_FREED) {
        /* Without what was allocated before a window, nothing can be said of what is live. */
        if (assembly->selection->from == 0)
            add_activity(assembly, account->process, node->thread,
                         frame_of(account, stack, &sample), &sample);
        return;
    }
    if (sample.metric >= METRICS) {
        tally_add(&account->teams, sample.metric, stack->region, sample.value);
        return;
    }
    if (metrics[sample.metric].of_largest_process) {
        if (VEC_INDEX(profile->processes, account->process) != profile->largest_process) {
            add_activity(assembly, account->process, node->thread,
                         frame_of(account, stack, &sample), &sample);
            return;
        }
        profile->peak_seconds =
            lineage_span(assembly->lineage, account->image->header.start_ns, 0).start +
            sample.start;
    }
    if (sample.metric == METRIC_WAIT &&
        (sample.value = add_wait(account, stack, node, sample.value)) == 0)
        return;
    uint32_t frame = frame_of(account, stack, &sample);
    charge(assembly, account->process, node->thread, frame, &sample);
    if (sample.metric == METRIC_CPU)
        add_cpu(account, stack, node->thread, frame, &sample);
    if (sample.metric == METRIC_CPU || sample.metric == METRIC_WAIT)
        add_time(account, stack, &sample);
}

static void add_remainder(struct account *account, const struct sample *sample)
{
    double time = sample->value;
    uint32_t frame = unsampled_frame(account, NONE);
    charge(account->assembly, account->process, NONE, frame, sample);
    add_to_run(account->assembly, account->process,
               account->assembly->profile->frames.items[frame].function, time);
    account->process->cpu_seconds += time;
    if (account->rank)
        account->rank->work_seconds += time;
}

static void sum_threads(struct account *account)
{
    struct process *process = account->process;
    VEC_EACH (sum, account->functions.sums) {
        add_to_run(account->assembly, process, sum->item, sum->seconds);
        if (sum->seconds > account->notes[sum->group].hottest_seconds) {
            account->notes[sum->group].hottest_seconds = sum->seconds;
            process->threads.items[sum->group].hottest = sum->item;
        }
    }
    double busiest = 0;
    VEC_EACH (thread, process->threads)
        busiest = fmax(busiest, thread->cpu_seconds);
    uint32_t working = 0;
    VEC_EACH (thread, process->threads)
        working += thread->cpu_seconds >= WORKING_SHARE * busiest;
    struct program *program = &account->assembly->profile->programs.items[process->program];
    program->threads = working > program->threads ? working : program->threads;
}

void add_samples(struct assembly *assembly, const struct image *image, struct process *process,
                 struct rank *rank)
{
    AUTO_FREE struct thread_notes *notes = allocate(process->threads.count, sizeof *notes);
    struct account account = {
        .assembly = assembly, .image = image, .process = process, .rank = rank, .notes = notes};
    VEC_EACH (node, assembly->tables.nodes) {
        const struct stack *stack = stacks_reach(&assembly->stacks, process->program, node);
        notes[node->thread].in_team |= stack->zone == ZONE_OPENMP || stack->region != NONE;
    }
    survey_waits(&account);
    for (int waits = 0; waits < 2; waits++)
        VEC_EACH (sample, assembly->tables.samples) {
            if (sample->value <= 0 || (sample->metric == METRIC_WAIT) != waits)
                continue;
            if (sample->node == NONE)
                add_remainder(&account, sample);
            else
                add_sample(&account, stack_at(&account, sample->node), *sample);
        }
    add_operations(&account);
    sum_threads(&account);
    sum_regions(&account);
    tally_deinit(&account.functions);
    tally_deinit(&account.regions);
    tally_deinit(&account.teams);
}
