/* The samples that the page selects from and sums.
 *
 * Where there are too many, those of one thread, stack and metric are merged within the cells of a
 * grid of time. A sample that crosses a line of the grid is divided as --from and --to would divide
 * it. So the page gives the same figures as they do for any span from one line to another. */
#include "report/page/columns.h"
#include "report/page/parts.h"

#include <math.h>

/* More samples than this are merged, on a grid that leaves about as many, or one for each stack
 * of each thread if that is more. But the elapsed time keeps at least LEAST_CELLS. */
enum { MOST_SAMPLES = 40000, LEAST_CELLS = 24 };
/* Samples are written in tables of about this many, so that few are held at once. */
enum { TABLE_SAMPLES = 8000 };

struct page_sample {
    uint32_t thread; /* of all processes' threads, end to end */
    uint32_t frame;
    enum metric metric;
    double start;
    double end;
    double value;
};

struct page_thread {
    uint32_t process;
    const struct thread *thread;
    uint32_t samples;
};

/* Activities of one process that follow each other. */
struct stretch {
    const struct activity *first;
    uint32_t count;
};
typedef VEC(struct stretch) stretches;

struct gathering {
    const struct profile *profile;
    double grid_seconds;             /* 0 if nothing is merged */
    double owed[ALL_METRICS];        /* what rounding has taken from the values so far */
    VEC(struct page_sample) samples; /* that are not yet written */
    VEC(struct page_thread) threads;
    struct map cells; /* the samples of one stretch */
};

/* A power of two, so that the lines are exact in binary. */
static double choose_grid(const struct profile *profile)
{
    if (profile->activities.count <= MOST_SAMPLES)
        return 0;
    double covered = 0;
    VEC_EACH (activity, profile->activities)
        covered += activity->timed ? activity->end_seconds - activity->start_seconds : 0;
    double most = fmin(2 * covered / MOST_SAMPLES, profile->elapsed_seconds / LEAST_CELLS);
    return most > 1e-3 ? exp2(floor(log2(most))) : 0;
}

/* Gives each process's first thread; the caller frees that. A process that recorded no thread gets
 * one, for the time that the kernel charged it. */
static uint32_t *list_threads(struct gathering *gathering, const struct profile *profile)
{
    static const struct thread unrecorded = {.threads = 1};
    uint32_t *first = allocate(profile->processes.count, sizeof *first);
    for (uint32_t i = 0; i < profile->processes.count; i++) {
        first[i] = gathering->threads.count;
        VEC_EACH (thread, profile->processes.items[i].threads)
            *VEC_PUSH(gathering->threads) = (struct page_thread){i, thread, 0};
        if (first[i] == gathering->threads.count)
            *VEC_PUSH(gathering->threads) = (struct page_thread){i, &unrecorded, 0};
    }
    return first;
}

static void keep(struct gathering *gathering, struct page_sample sample)
{
    *VEC_PUSH(gathering->samples) = sample;
    gathering->threads.items[sample.thread].samples++;
}

static void merge(struct gathering *gathering, struct page_sample sample, double cell)
{
    uint32_t *slot = map_slot(&gathering->cells, pair(sample.thread, sample.frame),
                              (uint64_t)fmin(fmax(cell, 0), 1e17) * ALL_METRICS + sample.metric);
    if (*slot >= gathering->samples.count) {
        *slot = gathering->samples.count;
        keep(gathering, sample);
        return;
    }
    struct page_sample *merged = &gathering->samples.items[*slot];
    merged->start = sample.start < merged->start ? sample.start : merged->start;
    merged->end = sample.end > merged->end ? sample.end : merged->end;
    merged->value += sample.value;
}

/* An instant stays as it is, and so does a sample too long to gain by merging. */
static void gather(struct gathering *gathering, struct page_sample sample)
{
    double length = sample.end - sample.start;
    if (!(length > 0 && length <= gathering->grid_seconds / 2)) {
        keep(gathering, sample);
        return;
    }
    double cell = floor(sample.start / gathering->grid_seconds);
    double line = (cell + 1) * gathering->grid_seconds;
    if (sample.end > line) {
        struct page_sample later = sample;
        later.start = sample.end = line;
        later.value *= (later.end - line) / length;
        sample.value -= later.value;
        merge(gathering, later, cell + 1);
    }
    merge(gathering, sample, cell);
}

static int in_order(const void *left, const void *right)
{
    const struct page_sample *one = left;
    const struct page_sample *other = right;
    int order = COMPARE(pair(one->thread, one->metric), pair(other->thread, other->metric));
    order = order ? order : COMPARE(one->frame, other->frame);
    return order ? order : COMPARE(one->start, other->start);
}

/* Values are written as whole numbers of this many to their unit. */
static double scale_of(enum metric metric)
{
    static const double scales[] = {[UNIT_SECONDS] = 1e6, [UNIT_BYTES] = 1, [UNIT_COUNT] = 1e3};
    return scales[metrics[metric].unit];
}

/* Passes what rounding takes from one value on to the next, so that sums do not drift. */
static double rounded_value(struct gathering *gathering, const struct page_sample *sample)
{
    double exact = sample->value * scale_of(sample->metric) + gathering->owed[sample->metric];
    double rounded = fmax(round(exact), 0);
    gathering->owed[sample->metric] = exact - rounded;
    return rounded;
}

static void put_metrics(FILE *out)
{
    static const char *const units[] = {
        [UNIT_SECONDS] = "seconds", [UNIT_BYTES] = "bytes", [UNIT_COUNT] = "count"};
    struct json_writer *json = &(struct json_writer){.out = out, .compact = true, .follows = true};
    emit_open(json, "metrics", '[');
    for (enum metric metric = 0; metric < ALL_METRICS; metric++) {
        emit_open(json, NULL, '{');
        EMIT(json, "name", metrics[metric].name);
        EMIT(json, "unit", units[metrics[metric].unit]);
        EMIT(json, "scale", scale_of(metric));
        emit_flag(json, "summed", metric < METRICS);
        EMIT(json, "of_peak", metrics[metric].of_largest_process);
        emit_close(json, '}');
    }
    emit_close(json, ']');
}

static double process_start(const struct gathering *gathering, const struct page_sample *sample)
{
    uint32_t process = gathering->threads.items[sample->thread].process;
    return gathering->profile->processes.items[process].start_seconds;
}

static void put_table(struct gathering *gathering, FILE *out)
{
    VEC_SORT(gathering->samples, in_order);
    fprintf(out, "{\"length\":%u", gathering->samples.count);
    FIELD(out, gathering->samples, put_number, frame);
    FIELD(out, gathering->samples, put_number, metric);
    COLUMN(out, "value", gathering->samples, put_number, rounded_value(gathering, item));
    /* Times are rounded before they are subtracted, so that the page's sums give them back. */
    COLUMN(out, "start", gathering->samples, put_number,
           microseconds(item->start) - microseconds(process_start(gathering, item)));
    COLUMN(out, "duration", gathering->samples, put_number,
           microseconds(item->end) - microseconds(item->start));
    putc('}', out);
    gathering->samples.count = 0;
}

static void put_threads(const struct gathering *gathering, FILE *out)
{
    begin_table(out, "threads", gathering->threads.count);
    RISING(out, "process", gathering->threads, item->process);
    FIELD(out, gathering->threads, put_number, samples);
    RISING(out, "tid", gathering->threads, item->thread->tid);
    COLUMN(out, "threads", gathering->threads, put_number, item->thread->threads);
    COLUMN(out, "runnable_seconds", gathering->threads, put_seconds,
           item->thread->runnable_seconds);
    putc('}', out);
}

static int by_process(const void *left, const void *right)
{
    const struct activity *one = ((const struct stretch *)left)->first;
    const struct activity *other = ((const struct stretch *)right)->first;
    int order = COMPARE(one->process, other->process);
    return order ? order : COMPARE(one, other);
}

static stretches stretches_by_process(const struct profile *profile)
{
    stretches all = {0};
    VEC_EACH (activity, profile->activities) {
        if (all.count == 0 || activity->process != activity[-1].process)
            VEC_PUSH(all)->first = activity;
        all.items[all.count - 1].count++;
    }
    VEC_SORT(all, by_process);
    return all;
}

static void gather_stretch(struct gathering *gathering, struct stretch stretch,
                           uint32_t first_thread)
{
    for (const struct activity *at = stretch.first; at < stretch.first + stretch.count; at++) {
        /* As for --thread, time that has no thread is the main thread's. */
        uint32_t thread = first_thread + (at->thread == NONE ? 0 : at->thread);
        gather(gathering, (struct page_sample){thread, at->frame, at->metric, at->start_seconds,
                                               at->end_seconds, at->value});
    }
    map_deinit(&gathering->cells);
}

void put_samples(const struct profile *profile, FILE *out)
{
    struct gathering gathering = {.profile = profile, .grid_seconds = choose_grid(profile)};
    AUTO_FREE uint32_t *first_thread = list_threads(&gathering, profile);
    stretches all = stretches_by_process(profile);
    fprintf(out, ",\"grid_seconds\":%.17g,\"samples\":[", gathering.grid_seconds);
    VEC_EACH (stretch, all) {
        uint32_t process = stretch->first->process;
        if (gathering.samples.count >= TABLE_SAMPLES && process != stretch[-1].first->process) {
            put_table(&gathering, out);
            putc(',', out);
        }
        gather_stretch(&gathering, *stretch, first_thread[process]);
    }
    put_table(&gathering, out);
    putc(']', out);
    put_threads(&gathering, out);
    put_metrics(out);
    VEC_FREE(all);
    VEC_FREE(gathering.samples);
    VEC_FREE(gathering.threads);
}
