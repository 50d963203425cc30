/* Adding one process's samples to a profile. */
#include "assemble/assembly.h"
#include "base/clock.h"

#include <math.h>
#include <string.h>

/* A thread works if it uses this share of the CPU time of the busiest one. */
#define WORKING_SHARE 0.05
/* A thread that never ran is idle if it was parked for this share of the process's life. */
#define PARKED_SHARE 0.9

struct thread_notes {
    uint64_t samples;
    bool in_team; /* it was seen in an OpenMP region or runtime */
    double hottest_seconds;
};

struct account {
    struct assembly *assembly;
    const struct image *image;
    struct process *process;
    struct rank *rank;
    struct thread_notes *notes;
    struct tally functions; /* by thread */
    struct tally regions;   /* by thread */
};

static void charge(struct assembly *assembly, const struct process *process, uint32_t frame,
                   double time)
{
    struct profile *profile = assembly->profile;
    uint32_t function = profile->frames.items[frame].function;
    profile->frames.items[frame].seconds += time;
    profile->programs.items[process->program].cpu_seconds += time;
    profile->cpu_seconds += time;
    tally_add(&assembly->by_run, process->run, function, time);
    if (process->rank >= 0)
        tally_add(&assembly->by_rank, (uint32_t)process->rank, function, time);
}

void add_stackless(struct assembly *assembly, const struct process *process, const char *mark,
                   double time)
{
    struct catalog *catalog = &assembly->catalog;
    if (time > 0)
        charge(assembly, process,
               catalog_frame(catalog, process->program, NONE, catalog_mark(catalog, mark), NONE),
               time);
}

static void add_instruction(struct assembly *assembly, const struct stack *stack,
                            const struct node *node)
{
    struct catalog *catalog = &assembly->catalog;
    struct profile *profile = assembly->profile;
    uint32_t *slot = map_slot(&assembly->instructions, stack->leaf.module, stack->leaf.offset);
    if (*slot == NONE) {
        struct spot spot = catalog_spot(catalog, stack->leaf);
        struct instruction instruction = {
            .module = assembly->recording->modules.items[spot.module].paths.items[0],
            .address = stack->leaf.offset,
            .opener = catalog_opener(catalog, spot),
            .function = catalog_function(catalog, spot, innermost(spot)),
            .line = catalog_line(catalog, spot, innermost(spot)),
            .code = spot.site->code,
        };
        instruction.code.producer = spot.routine->producer;
        *slot = profile->instructions.count;
        *VEC_PUSH(profile->instructions) = instruction;
    }
    struct instruction *instruction = &profile->instructions.items[*slot];
    instruction->samples += node->samples;
    instruction->seconds += seconds(node->ns);
    instruction->denormal_seconds += stack->denormal ? seconds(node->ns) : 0;
}

static void add_mpi(struct account *account, const struct stack *stack, double time)
{
    account->process->mpi_seconds += time;
    if (account->rank && stack->waiting)
        account->rank->mpi_wait_seconds += time;
}

static void add_parallelism(struct account *account, const struct stack *stack,
                            const struct node *node)
{
    struct profile *profile = account->assembly->profile;
    struct program *program = &profile->programs.items[account->process->program];
    double time = seconds(node->ns);
    bool spinning = stack->zone == ZONE_OPENMP && stack->waiting;
    if (spinning) {
        program->openmp_wait_seconds += time;
        account->process->threads.items[node->thread].openmp_wait_seconds += time;
    } else if (stack->region != NONE) {
        tally_add(&account->regions, node->thread, stack->region, time);
        profile->regions.items[stack->region].samples += node->samples;
    }
    if (node->thread != 0 || stack->leaf.module == NONE)
        return;
    if (spinning || stack->region != NONE) {
        program->parallel_seconds += time;
        return;
    }
    program->serial_seconds += time;
    if (stack->user != NONE)
        profile->frames.items[stack->user].serial_seconds += time;
}

static void add_cpu(struct account *account, const struct stack *stack, const struct node *node)
{
    struct assembly *assembly = account->assembly;
    struct profile *profile = assembly->profile;
    double time = seconds(node->ns);
    charge(assembly, account->process, stack->own, time);
    profile->frames.items[stack->own].samples += node->samples;
    profile->samples += node->samples;
    account->process->cpu_seconds += time;
    account->process->threads.items[node->thread].cpu_seconds += time;
    account->notes[node->thread].samples += node->samples;
    tally_add(&account->functions, node->thread, profile->frames.items[stack->own].function, time);
    add_parallelism(account, stack, node);
    if (stack->zone == ZONE_MPI)
        add_mpi(account, stack, time);
    else if (account->rank)
        account->rank->work_seconds += time;
    if (stack->leaf.module != NONE && stack->zone == ZONE_PLAIN)
        add_instruction(assembly, stack, node);
}

static bool is_launcher(const char *name)
{
    static const char *const names[] = {
        "sh",    "dash",   "bash",   "ksh",     "zsh",   "csh",     "tcsh", "ssh",   "make",
        "xargs", "sfprof", "mpirun", "orterun", "orted", "prterun", "prte", "prted", "srun",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return starts_with(name, "mpiexec") || starts_with(name, "hydra_");
}

/* Whether a wait holds nobody up: a parent's for children whose own time is recorded, or that of a
 * helper thread with nothing to do. */
static bool is_idle(const struct account *account, const struct stack *stack,
                    const struct node *node, enum wait_kind kind)
{
    static const char *const parked[] = {"pthread_cond_", "sem_",   "pause",  "sig",
                                         "poll",          "epoll_", "select", NULL};
    const struct profile *profile = account->assembly->profile;
    const struct kin *kin =
        &account->assembly->lineage->kin[VEC_INDEX(profile->processes, account->process)];
    if (kind == WAIT_CHILD ||
        (kin->has_children && is_launcher(base_name(account->image->program))))
        return true;
    if (node->thread == 0)
        return false;
    return stack->user == NONE ||
           (account->notes[node->thread].samples == 0 && stack->outer_call != NONE &&
            seconds(node->ns) >= PARKED_SHARE * account->process->wall_seconds &&
            starts_with_any(profile->functions.items[stack->outer_call].name, parked));
}

static void add_wait(struct account *account, const struct stack *stack, const struct node *node)
{
    struct assembly *assembly = account->assembly;
    struct profile *profile = assembly->profile;
    enum wait_kind kind = (enum wait_kind)(node->address.offset - SFP_MARK_WAIT_SLEEP);
    double time = seconds(node->ns);
    if (is_idle(account, stack, node, kind)) {
        profile->idle_seconds += time;
        return;
    }
    profile->frames.items[stack->own].wait_seconds += time;
    profile->wait_seconds += time;
    account->process->wait_seconds += time;
    account->process->waits[kind] += time;
    account->process->threads.items[node->thread].wait_seconds += time;
    if (stack->zone == ZONE_MPI)
        add_mpi(account, stack, time);

    const struct frame *own = &profile->frames.items[stack->own];
    const struct frame *place = stack->user == NONE ? own : &profile->frames.items[stack->user];
    uint32_t call = stack->outer_call == NONE ? own->function : stack->outer_call;
    call = call == place->function ? NONE : call;
    uint32_t *slot =
        map_slot(&assembly->waits, pair(place->function, place->line), pair(call, kind));
    if (*slot == NONE) {
        *slot = profile->waits.count;
        *VEC_PUSH(profile->waits) = (struct wait_site){place->function, place->line, call, kind, 0};
    }
    profile->waits.items[*slot].seconds += time;
}

static void sum_threads(struct account *account)
{
    struct process *process = account->process;
    VEC_EACH (sum, account->functions.sums) {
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

static int by_item(const void *left, const void *right)
{
    return COMPARE(((const struct sum *)left)->item, ((const struct sum *)right)->item);
}

/* A thread of the team that did none of a region's work counts with 0. */
static void sum_regions(struct account *account)
{
    uint32_t team = 0;
    for (uint32_t i = 0; i < account->process->threads.count; i++)
        team += i == 0 || account->notes[i].in_team;
    VEC_SORT(account->regions.sums, by_item);
    const struct sum *previous = NULL;
    double longest = 0;
    VEC_EACH (sum, account->regions.sums) {
        struct region *region = &account->assembly->profile->regions.items[sum->item];
        longest = previous && previous->item == sum->item ? longest : 0;
        region->longest_seconds += fmax(sum->seconds - longest, 0);
        longest = fmax(longest, sum->seconds);
        region->seconds += sum->seconds;
        region->mean_seconds += sum->seconds / team;
        region->threads = team > region->threads ? team : region->threads;
        previous = sum;
    }
}

void add_samples(struct assembly *assembly, const struct image *image, struct process *process,
                 struct rank *rank)
{
    AUTO_FREE struct thread_notes *notes = allocate(process->threads.count, sizeof *notes);
    struct account account = {
        .assembly = assembly, .image = image, .process = process, .rank = rank, .notes = notes};
    struct stacks *stacks = &assembly->stacks;
    AUTO_FREE uint32_t *stack_of = allocate(image->nodes.count, sizeof *stack_of);
    uint32_t root = stacks_root(stacks, process->program);
    for (uint32_t i = 0; i < image->nodes.count; i++) {
        const struct node *node = &image->nodes.items[i];
        stack_of[i] = stacks_extend(stacks, node->parent == NONE ? root : stack_of[node->parent],
                                    node->address);
        const struct stack *stack = &stacks->all.items[stack_of[i]];
        notes[node->thread].in_team |= stack->zone == ZONE_OPENMP || stack->region != NONE;
        if (node->ns > 0 && !is_wait_mark(node->address))
            add_cpu(&account, stack, node);
    }
    /* Whether a wait is idle depends on the CPU time of its thread. */
    for (uint32_t i = 0; i < image->nodes.count; i++)
        if (image->nodes.items[i].ns > 0 && is_wait_mark(image->nodes.items[i].address))
            add_wait(&account, &stacks->all.items[stack_of[i]], &image->nodes.items[i]);
    sum_threads(&account);
    sum_regions(&account);
    tally_deinit(&account.functions);
    tally_deinit(&account.regions);
}
