/* The samples that the page selects from and sums.
 *
 * Where there are too many, those of one thread, stack and metric are merged within the cells of a
 * grid of time. A sample that crosses a line of the grid is divided as --from and --to would divide
 * it. So the page gives the same figures as they do for any span from one line to another. */
#include "base/json.h"
#include "report/page/columns.h"
#include "report/page/parts.h"

#include <math.h>

/* More samples than this are merged, until about as many are left besides one for each stack of
 * each thread. But the elapsed time keeps at least LEAST_CELLS. */
enum { MOST_SAMPLES = 40000, LEAST_CELLS = 24 };

struct page_sample {
    uint32_t thread; /* of all processes' threads, end to end */
    uint32_t frame;
    uint32_t process;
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

struct gathering {
    double grid_seconds; /* 0 if nothing is merged */
    VEC(struct page_sample) samples;
    VEC(struct page_thread) threads;
    struct map cells; /* of one process's samples */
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

/* Scales the values, and passes what rounding takes from each on to the next, so that no sum over
 * threads drifts. */
static void round_values(struct gathering *gathering)
{
    double owed[ALL_METRICS] = {0};
    VEC_EACH (sample, gathering->samples) {
        double exact = sample->value * scale_of(sample->metric) + owed[sample->metric];
        sample->value = fmax(round(exact), 0);
        owed[sample->metric] = exact - sample->value;
    }
}

static void put_metrics(FILE *out)
{
    static const char *const units[] = {
        [UNIT_SECONDS] = "seconds", [UNIT_BYTES] = "bytes", [UNIT_COUNT] = "count"};
    json_t *list = json_array();
    for (enum metric metric = 0; metric < ALL_METRICS; metric++)
        json_array_append_new(list, json_pack("{s:o, s:s, s:f, s:b, s:b}", "name",
                                              json_text(metrics[metric].name), "unit",
                                              units[metrics[metric].unit], "scale",
                                              scale_of(metric), "summed", metric < METRICS,
                                              "of_peak", metrics[metric].of_largest_process));
    fputs(",\"metrics\":", out);
    put_json(out, list);
}

/* Times are rounded before they are subtracted, so that the page's sums give them back. */
static double microseconds(double time)
{
    return round(time * 1e6);
}

static void put_gathered(const struct gathering *gathering, const struct profile *profile,
                         FILE *out)
{
    fprintf(out, ",\"grid_seconds\":%.17g", gathering->grid_seconds);
    begin_table(out, "threads", gathering->threads.count);
    FIELD(out, gathering->threads, put_number, process);
    FIELD(out, gathering->threads, put_number, samples);
    COLUMN(out, "tid", gathering->threads, put_number, item->thread->tid);
    COLUMN(out, "threads", gathering->threads, put_number, item->thread->threads);
    COLUMN(out, "runnable_seconds", gathering->threads, put_seconds,
           item->thread->runnable_seconds);
    putc('}', out);

    const struct process *processes = profile->processes.items;
    begin_table(out, "samples", gathering->samples.count);
    FIELD(out, gathering->samples, put_number, frame);
    FIELD(out, gathering->samples, put_number, metric);
    FIELD(out, gathering->samples, put_number, value);
    COLUMN(out, "start", gathering->samples, put_number,
           microseconds(item->start) - microseconds(processes[item->process].start_seconds));
    COLUMN(out, "duration", gathering->samples, put_number,
           microseconds(item->end) - microseconds(item->start));
    putc('}', out);
}

void put_samples(const struct profile *profile, FILE *out)
{
    struct gathering gathering = {.grid_seconds = choose_grid(profile)};
    AUTO_FREE uint32_t *first_thread = list_threads(&gathering, profile);
    VEC_EACH (activity, profile->activities) {
        if (activity != profile->activities.items && activity->process != activity[-1].process)
            map_deinit(&gathering.cells);
        /* As for --thread, time that has no thread is the main thread's. */
        uint32_t thread = activity->thread == NONE ? 0 : activity->thread;
        gather(&gathering,
               (struct page_sample){first_thread[activity->process] + thread, activity->frame,
                                    activity->process, activity->metric, activity->start_seconds,
                                    activity->end_seconds, activity->value});
    }
    VEC_SORT(gathering.samples, in_order);
    round_values(&gathering);
    put_metrics(out);
    put_gathered(&gathering, profile, out);
    map_deinit(&gathering.cells);
    VEC_FREE(gathering.samples);
    VEC_FREE(gathering.threads);
}
