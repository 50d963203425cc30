#include "assemble/lineage.h"

#include "assemble/outdated.h"
#include "base/clock.h"

#include <math.h>
#include <string.h>

/* A child may begin to record a little after its parent has ended. */
#define ORPHAN_NS UINT64_C(1000000000)
/* A thread that never ran is parked if it was blocked for this share of the process's life. */
#define PARKED_SHARE 0.9
enum { MAX_NESTING = 100 };

static int by_start(const void *left, const void *right)
{
    const struct image *one = left;
    const struct image *other = right;
    int order = COMPARE(one->header.start_ns, other->header.start_ns);
    return order ? order : strcmp(one->file.name, other->file.name);
}

static uint64_t since(uint64_t now, uint64_t before)
{
    return now > before ? now - before : 0;
}

static void find_records(const struct recording *recording, struct ancestry *ancestry)
{
    struct map by_id = {0};
    VEC_EACH (record, recording->records)
        *map_slot(&by_id, (uintptr_t)record->id, 0) = VEC_INDEX(recording->records, record);
    VEC_EACH (image, recording->images) {
        uint32_t record = NONE;
        const char *id = image->record;
        for (int depth = 0; id && depth < MAX_NESTING; depth++) {
            uint32_t found = map_get(&by_id, (uintptr_t)id, 0);
            if (found == NONE)
                break;
            record = found;
            id = recording->records.items[found].outer;
        }
        ancestry[VEC_INDEX(recording->images, image)].record = record;
    }
    map_deinit(&by_id);
}

/* Process ids are reused, so a parent must have lived when its child began. */
static bool could_fork(const struct sfp_header *parent, const struct sfp_header *child)
{
    return parent->birth_ticks <= child->birth_ticks &&
           (parent->state != SFP_EXITED ||
            parent->start_ns + parent->wall_ns + ORPHAN_NS >= child->start_ns);
}

static void find_parents(const struct recording *recording, struct ancestry *ancestry)
{
    static const struct sfp_header fresh;
    const struct image *images = recording->images.items;
    struct map latest = {0};
    for (uint32_t i = 0; i < recording->images.count; i++) {
        const struct sfp_header *header = &images[i].header;
        uintptr_t host = (uintptr_t)images[i].host;
        uint32_t parent = map_get(&latest, host, header->pid);
        ancestry[i].execed =
            parent != NONE && images[parent].header.birth_ticks == header->birth_ticks;
        if (!ancestry[i].execed) {
            parent = map_get(&latest, host, header->parent_pid);
            if (parent != NONE && (ancestry[parent].record != ancestry[i].record ||
                                   !could_fork(&images[parent].header, header)))
                parent = NONE;
        }
        ancestry[i].parent = parent;
        if (parent != NONE)
            *(ancestry[i].execed ? &ancestry[parent].replaced : &ancestry[parent].has_children) =
                true;

        const struct sfp_header *before = ancestry[i].execed ? &images[parent].header : &fresh;
        ancestry[i].cpu_ns = since(header->cpu_ns, before->cpu_ns);
        ancestry[i].system_ns = since(header->system_ns, before->system_ns);
        ancestry[i].read_bytes = since(header->read_bytes, before->read_bytes);
        ancestry[i].written_bytes = since(header->written_bytes, before->written_bytes);
        *map_slot(&latest, host, header->pid) = i;
    }
    map_deinit(&latest);
}

/* Until runs are numbered, `run` leads to the run's first image. */
static uint32_t first_of_run(struct ancestry *ancestry, uint32_t image)
{
    while (ancestry[image].run != image)
        image = ancestry[image].run = ancestry[ancestry[image].run].run;
    return image;
}

static void join_runs(struct ancestry *ancestry, uint32_t one, uint32_t other)
{
    one = first_of_run(ancestry, one);
    other = first_of_run(ancestry, other);
    ancestry[one > other ? one : other].run = one < other ? one : other;
}

static void join_by_name(struct ancestry *ancestry, struct map *firsts, const char *name,
                         uint32_t image)
{
    if (name == NULL)
        return;
    uint32_t *first = map_slot(firsts, (uintptr_t)name, 0);
    if (*first == NONE)
        *first = image;
    join_runs(ancestry, *first, image);
}

/* A run is all that is tied together by a record, an MPI job or a parent. */
static void find_runs(const struct recording *recording, struct ancestry *ancestry)
{
    struct map firsts = {0};
    for (uint32_t i = 0; i < recording->images.count; i++) {
        const struct image *image = &recording->images.items[i];
        ancestry[i].run = i;
        if (ancestry[i].parent != NONE)
            join_runs(ancestry, ancestry[i].parent, i);
        join_by_name(ancestry, &firsts, image->job, i);
        join_by_name(ancestry, &firsts,
                     ancestry[i].record == NONE ? image->record
                                                : recording->records.items[ancestry[i].record].id,
                     i);
    }
    for (uint32_t i = 0; i < recording->images.count; i++)
        ancestry[i].run = first_of_run(ancestry, i);
    map_deinit(&firsts);
}

struct span lineage_span(const struct lineage *lineage, uint64_t start_ns, uint64_t wall_ns)
{
    return (struct span){seconds(since(start_ns, lineage->origin_ns)), seconds(wall_ns)};
}

static void find_origin(struct lineage *lineage, const struct recording *recording,
                        const char **outdated_by)
{
    lineage->origin_ns = UINT64_MAX;
    for (uint32_t i = 0; i < recording->images.count; i++) {
        const struct ancestry *ancestry = &lineage->ancestry[i];
        uint64_t start_ns = recording->images.items[i].header.start_ns;
        if (ancestry->record != NONE &&
            recording->records.items[ancestry->record].start_ns < start_ns)
            start_ns = recording->records.items[ancestry->record].start_ns;
        if (!outdated_by[ancestry->run] && start_ns < lineage->origin_ns)
            lineage->origin_ns = start_ns;
    }
}

/* Makes the samples add up to what the kernel charged. That is more for each process, by its start
 * and end; and for each record, by exits and by programs that the runtime cannot enter. */
static void add_remainders(struct lineage *lineage, const struct recording *recording)
{
    lineage->unrecorded = allocate(recording->records.count, sizeof *lineage->unrecorded);
    VEC_EACH (record, recording->records)
        lineage->unrecorded[VEC_INDEX(recording->records, record)] = seconds(record->cpu_ns);
    VEC_EACH (image, recording->images) {
        struct ancestry *ancestry = &lineage->ancestry[VEC_INDEX(recording->images, image)];
        double seen = seconds(image->header.paused_cpu_ns) + image->sampled_seconds;
        ancestry->unsampled_seconds = fmax(seconds(ancestry->cpu_ns) - seen, 0);
        if (ancestry->record != NONE)
            lineage->unrecorded[ancestry->record] -= seen + ancestry->unsampled_seconds;
    }
}

/* A child's time goes to the image that started it, whatever the child went on to exec. */
static void add_children(const struct recording *recording, struct ancestry *ancestry)
{
    AUTO_FREE uint32_t *starter = allocate(recording->images.count, sizeof *starter);
    for (uint32_t i = 0; i < recording->images.count; i++) {
        starter[i] = ancestry[i].execed ? starter[ancestry[i].parent] : ancestry[i].parent;
        if (starter[i] != NONE)
            ancestry[starter[i]].children_seconds +=
                seconds(recording->images.items[i].header.wall_ns);
    }
}

/* Whether a wait is idle must not depend on the selection, so this sees all of an image's samples.
 */
static void survey_blocking(struct lineage *lineage, const struct recording *recording,
                            const struct image *image, const struct tables *tables,
                            struct ancestry *ancestry)
{
    AUTO_FREE double *blocked = allocate(image->threads.count, sizeof *blocked);
    AUTO_FREE bool *ran = allocate(image->threads.count, sizeof *ran);
    VEC_EACH (sample, tables->samples) {
        if (sample->node == NONE || sample->value <= 0)
            continue;
        const struct node *node = &tables->nodes.items[sample->node];
        ran[node->thread] |= sample->metric == METRIC_CPU && sample->count > 0;
        if (sample->metric != METRIC_WAIT)
            continue;
        blocked[node->thread] += sample->value;
        ancestry->child_wait_seconds +=
            node_address(recording, node).offset == SFP_MARK_WAIT_CHILD ? sample->value : 0;
    }
    ancestry->first_thread = lineage->parked.count;
    for (uint32_t i = 0; i < image->threads.count; i++)
        *VEC_PUSH(lineage->parked) =
            !ran[i] && blocked[i] >= PARKED_SHARE * seconds(image->header.wall_ns);
}

static void unfold(const struct image *image, const struct ancestry *ancestry,
                   struct tables *tables)
{
    tables_unfold(tables, image->tables);
    *VEC_PUSH(tables->samples) =
        (struct sample){NONE, METRIC_CPU, ancestry->unsampled_seconds, 0, -1, 0};
}

void lineage_tables(const struct lineage *lineage, const struct recording *recording,
                    const struct selection *selection, uint32_t image, struct tables *tables)
{
    const struct image *own = &recording->images.items[image];
    unfold(own, &lineage->ancestry[image], tables);
    select_samples(selection, own, tables,
                   lineage_span(lineage, own->header.start_ns, own->header.wall_ns));
}

static double held_bytes(const struct tables *tables)
{
    double held = 0;
    VEC_EACH (sample, tables->samples)
        held += sample->metric == METRIC_HELD ? sample->value : 0;
    return held;
}

static void keep_selected(struct lineage *lineage, struct recording *recording,
                          const struct selection *selection, const char **outdated_by)
{
    uint32_t count = recording->images.count;
    AUTO_FREE uint32_t *moved_to = allocate(count, sizeof *moved_to);
    AUTO_FREE uint32_t *run_number = allocate(count, sizeof *run_number); /* from 1 */
    struct tables *tables = &recording->tables;
    double most_held = 0;
    lineage->largest = NONE;
    recording->images.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        struct image *image = &recording->images.items[i];
        struct ancestry ancestry = lineage->ancestry[i];
        struct span life = lineage_span(lineage, image->header.start_ns, image->header.wall_ns);
        const char *flow =
            ancestry.record == NONE ? NULL : recording->records.items[ancestry.record].flow;
        unfold(image, &ancestry, tables);
        if (outdated_by[ancestry.run] || !selects_image(selection, image, tables, flow, life)) {
            moved_to[i] = NONE;
            image_deinit(image);
            continue;
        }
        survey_blocking(lineage, recording, image, tables, &ancestry);
        select_operations(selection, image, tables, life);
        select_samples(selection, image, tables, life);
        double held = held_bytes(tables);
        lineage->largest = held > most_held ? recording->images.count : lineage->largest;
        most_held = fmax(most_held, held);
        if (run_number[ancestry.run] == 0)
            run_number[ancestry.run] = ++lineage->runs;
        ancestry.run = run_number[ancestry.run] - 1;
        ancestry.parent = ancestry.parent == NONE ? NONE : moved_to[ancestry.parent];
        ancestry.execed = ancestry.execed && ancestry.parent != NONE;
        moved_to[i] = recording->images.count++;
        recording->images.items[moved_to[i]] = *image;
        lineage->ancestry[moved_to[i]] = ancestry;
    }
}

void lineage_init(struct lineage *lineage, struct recording *recording,
                  const struct selection *selection, struct profile *profile)
{
    VEC_SORT(recording->images, by_start);
    *lineage = (struct lineage){
        .ancestry = allocate(recording->images.count, sizeof *lineage->ancestry),
        .whole_runs = !divides_runs(selection),
    };
    find_records(recording, lineage->ancestry);
    find_parents(recording, lineage->ancestry);
    find_runs(recording, lineage->ancestry);
    add_children(recording, lineage->ancestry);
    add_remainders(lineage, recording);
    find_escapes(lineage, recording);

    AUTO_FREE const char **outdated_by = allocate(recording->images.count, sizeof *outdated_by);
    find_outdated(recording, lineage->ancestry, outdated_by);
    warn_outdated(recording, lineage->ancestry, outdated_by, profile);
    find_origin(lineage, recording, outdated_by);
    keep_selected(lineage, recording, selection, outdated_by);
}

void lineage_deinit(struct lineage *lineage)
{
    free(lineage->ancestry);
    free(lineage->unrecorded);
    VEC_FREE(lineage->escapes);
    VEC_FREE(lineage->parked);
}
