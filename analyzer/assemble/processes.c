/* A profile's processes and ranks. */
#include "assemble/assembly.h"
#include "base/clock.h"
#include "base/secrets.h"

#include <math.h>

static struct rank *find_rank(struct assembly *assembly, const struct process *process)
{
    struct profile *profile = assembly->profile;
    if (process->rank < 0)
        return NULL;
    uint32_t *slot = map_slot(&assembly->ranks, (uint32_t)process->rank, 0);
    if (*slot == NONE) {
        *slot = profile->ranks.count;
        *VEC_PUSH(profile->ranks) = (struct rank){.rank = process->rank, .host = process->host};
    }
    return &profile->ranks.items[*slot];
}

static struct process describe(struct assembly *assembly, const struct image *image,
                               const struct ancestry *ancestry, double share)
{
    const struct sfp_header *header = &image->header;
    AUTO_FREE char *command = mask_arguments(image->arguments.items, image->arguments.count);
    struct span life = selected_span(assembly, header->start_ns, header->wall_ns);
    struct process process = {
        .pid = header->pid,
        .parent = ancestry->parent,
        .run = ancestry->run,
        .flow = NONE,
        .program = catalog_program(&assembly->catalog, image),
        .rank = header->rank < 0 ? -1 : header->rank,
        .host = image->host,
        .command = intern(&assembly->profile->strings, command),
        .complete = header->state != SFP_RUNNING || ancestry->replaced,
        .start_seconds = life.start,
        .wall_seconds = life.length,
        .system_seconds = share * seconds(ancestry->system_ns),
        .peak_bytes = header->peak_bytes,
        .read_bytes = (uint64_t)fmin(share * (double)ancestry->read_bytes, INT64_MAX),
        .written_bytes = (uint64_t)fmin(share * (double)ancestry->written_bytes, INT64_MAX),
    };
    VEC_FIT(process.threads, image->threads.count);
    VEC_EACH (thread, image->threads) {
        *VEC_PUSH(process.threads) = (struct thread){
            .tid = thread->tid,
            .threads = thread->threads,
            .runnable_seconds = share * seconds(thread->runnable_ns),
            .hottest = NONE,
        };
        process.thread_count += thread->threads;
        process.runnable_seconds += share * seconds(thread->runnable_ns);
    }
    process.thread_count += process.thread_count == 0;
    return process;
}

static void add_process(struct assembly *assembly, const struct image *image,
                        const struct ancestry *ancestry)
{
    struct profile *profile = assembly->profile;
    /* The header's totals have no time axis, and are taken as even. */
    double share =
        selected_share(assembly->selection, lineage_span(assembly->lineage, image->header.start_ns,
                                                         image->header.wall_ns));
    struct process described = describe(assembly, image, ancestry, share);
    struct process *process = VEC_PUSH(profile->processes);
    *process = described;
    struct rank *rank = find_rank(assembly, process);
    double in_regions = profile->programs.items[process->program].parallel_seconds;
    add_samples(assembly, image, process, rank);
    add_sightings(assembly, image);
    in_regions = profile->programs.items[process->program].parallel_seconds - in_regions;
    process->teamwork = find_teamwork(assembly, image, process, in_regions);

    process->system_seconds = fmin(process->system_seconds, process->cpu_seconds);
    profile->paused_seconds += share * seconds(image->header.paused_cpu_ns);
    profile->lost_samples += image->header.lost_samples;
    profile->sample_seconds = fmax(profile->sample_seconds, seconds(image->header.period_ns));
    if (rank == NULL)
        return;
    rank->cpu_seconds += process->cpu_seconds;
    rank->wait_seconds += process->wait_seconds;
    rank->mpi_seconds += process->mpi_seconds;
}

void add_processes(struct assembly *assembly, struct recording *recording)
{
    assembly->profile->largest_process = assembly->lineage->largest;
    for (uint32_t i = 0; i < recording->images.count; i++) {
        lineage_tables(assembly->lineage, recording, assembly->selection, i, &assembly->tables);
        free(recording->images.items[i].tables);
        recording->images.items[i].tables = NULL;
        VEC_EACH (count, assembly->tables.counts) {
            assembly->calls_by_pair[count->pair] += count->calls;
            assembly->calls_by_process[i] += count->calls;
        }
        add_process(assembly, &recording->images.items[i], &assembly->lineage->ancestry[i]);
    }
}
