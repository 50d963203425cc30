/* Trace Event JSON, for Perfetto: Flows, processes and threads over time.
 *
 * Each thread's life is cut into columns. A column shows the deepest stack that took most of the
 * thread's time in it, and neighbours that share frames join into one slice. */
#include "base/json.h"
#include "base/tally.h"
#include "report/report.h"
#include "report/stack_tree.h"

#include <math.h>
#include <string.h>

enum { MAX_COLUMNS = 256, FLOWS_PID = 1, FIRST_PROCESS_PID = 2 };
/* A thread that was neither running nor waiting for this share of a column shows nothing in it. */
#define LEAST_SHARE 0.25

struct writer {
    const struct profile *profile;
    FILE *out;
    bool begun;
    uint32_t last_id; /* Perfetto wants the ids of threads and processes all to differ */
    stack_tree tree;
    uint32_t *node_of; /* by frame */
};

/* The slices that are open on one thread, outermost first. */
struct lane {
    uint32_t pid;
    uint32_t tid;
    VEC(struct open_slice {
        uint32_t node; /* NONE for waiting */
        int64_t start;
    })
    open;
};

static int64_t microseconds(double time)
{
    return llround(time * 1e6);
}

static void put_event(struct writer *writer, json_t *event)
{
    fputs(writer->begun ? ",\n" : "\n", writer->out);
    writer->begun = true;
    json_dumpf(allocated(event), writer->out, JSON_COMPACT);
    json_decref(event);
}

static void put_name(struct writer *writer, const char *kind, uint32_t pid, uint32_t tid,
                     char *name)
{
    put_event(writer,
              json_pack("{s:s, s:s, s:I, s:I, s:{s:o}}", "ph", "M", "name", kind, "pid",
                        (json_int_t)pid, "tid", (json_int_t)tid, "args", "name", json_text(name)));
    free(name);
}

static void put_slice(struct writer *writer, const struct lane *lane, const char *category,
                      const char *name, int64_t start, int64_t end, const char *command)
{
    put_event(writer,
              json_pack("{s:s, s:s, s:o, s:I, s:I, s:I, s:I, s:o*}", "ph", "X", "cat", category,
                        "name", json_text(name), "pid", (json_int_t)lane->pid, "tid",
                        (json_int_t)lane->tid, "ts", (json_int_t)start, "dur",
                        (json_int_t)(end - start), "args",
                        command ? json_pack("{s:o}", "command", json_text(command)) : NULL));
}

/* Flows that overlap go on lanes of their own. */
static void put_flows(struct writer *writer)
{
    VEC(struct job {
        uint32_t tid;
        int64_t free_from;
    })
    jobs = {0};
    if (writer->profile->flows.count > 0)
        put_name(writer, "process_name", FLOWS_PID, 0, format_text("Flows"));
    VEC_EACH (flow, writer->profile->flows) {
        int64_t start = microseconds(flow->start_seconds);
        int64_t end = microseconds(flow->start_seconds + flow->wall_seconds);
        uint32_t lane = 0;
        while (lane < jobs.count && jobs.items[lane].free_from > start)
            lane++;
        if (lane == jobs.count) {
            VEC_PUSH(jobs)->tid = ++writer->last_id;
            put_name(writer, "thread_name", FLOWS_PID, writer->last_id,
                     format_text("job %u", lane + 1));
        }
        jobs.items[lane].free_from = end;
        put_slice(writer, &(struct lane){.pid = FLOWS_PID, .tid = jobs.items[lane].tid}, "flow",
                  flow->target, start, end, flow->command);
    }
    VEC_FREE(jobs);
}

static void close_slices(struct writer *writer, struct lane *lane, uint32_t depth, int64_t end)
{
    while (lane->open.count > depth) {
        struct open_slice slice = lane->open.items[--lane->open.count];
        uint32_t function = slice.node == NONE ? NONE : writer->tree.items[slice.node].function;
        put_slice(writer, lane, function == NONE ? "wait" : "function",
                  function == NONE ? "<waiting>" : writer->profile->functions.items[function].name,
                  slice.start, end, NULL);
    }
}

/* Makes the open slices those of `node`'s stack, which may be NONE. */
static void show_stack(struct writer *writer, struct lane *lane, uint32_t node, bool waiting,
                       int64_t now)
{
    VEC(uint32_t) stack = {0}; /* innermost first */
    if (waiting)
        *VEC_PUSH(stack) = NONE;
    for (; node != NONE && writer->tree.items[node].function != NONE;
         node = writer->tree.items[node].parent)
        *VEC_PUSH(stack) = node;
    uint32_t shared = 0;
    while (shared < lane->open.count && shared < stack.count &&
           lane->open.items[shared].node == stack.items[stack.count - 1 - shared])
        shared++;
    close_slices(writer, lane, shared, now);
    for (; shared < stack.count; shared++)
        *VEC_PUSH(lane->open) = (struct open_slice){stack.items[stack.count - 1 - shared], now};
    VEC_FREE(stack);
}

/* One thread's time, by column and by stack with all below it; and under NONE, its waiting. */
static struct tally fill_columns(const struct writer *writer, const struct activity *first,
                                 const struct activity *end, double start, double width)
{
    struct tally columns = {0};
    for (const struct activity *activity = first; activity < end; activity++) {
        double from = (activity->start_seconds - start) / width,
               to = (activity->end_seconds - start) / width;
        for (int column = (int)fmin(fmax(from, 0), MAX_COLUMNS);
             column < to && column < MAX_COLUMNS; column++) {
            double part =
                activity->value * (fmin(to, column + 1) - fmax(from, column)) / (to - from);
            for (uint32_t node = writer->node_of[activity->frame]; node != NONE;
                 node = writer->tree.items[node].parent)
                tally_add(&columns, (uint32_t)column, node, part);
            tally_add(&columns, (uint32_t)column, NONE, activity->metric == METRIC_WAIT ? part : 0);
        }
    }
    return columns;
}

static void put_thread(struct writer *writer, struct lane *lane, const struct process *process,
                       const struct activity *first, const struct activity *end)
{
    double width = process->wall_seconds / MAX_COLUMNS, longest_bin = 0;
    for (const struct activity *activity = first; activity < end; activity++)
        longest_bin = fmax(longest_bin, activity->end_seconds - activity->start_seconds);
    width = fmax(width, longest_bin);
    if (!(width > 0))
        return;
    struct tally columns = fill_columns(writer, first, end, process->start_seconds, width);
    double whole[MAX_COLUMNS] = {0};
    uint32_t chosen[MAX_COLUMNS];
    memset(chosen, 0xff, sizeof chosen);
    VEC_EACH (sum, columns.sums)
        whole[sum->group] +=
            sum->item != NONE && writer->tree.items[sum->item].parent == NONE ? sum->seconds : 0;
    /* Those with more than half lie on one path, where a child comes after its parent. */
    VEC_EACH (sum, columns.sums)
        if (sum->item != NONE && 2 * sum->seconds > whole[sum->group] &&
            (chosen[sum->group] == NONE || sum->item > chosen[sum->group]))
            chosen[sum->group] = sum->item;
    for (uint32_t column = 0; column < MAX_COLUMNS && column * width < process->wall_seconds;
         column++) {
        bool active =
            whole[column] >= LEAST_SHARE * fmin(width, process->wall_seconds - column * width);
        show_stack(writer, lane, active ? chosen[column] : NONE,
                   active && 2 * tally_get(&columns, column, NONE) > whole[column],
                   microseconds(process->start_seconds + column * width));
    }
    close_slices(writer, lane, 0, microseconds(process->start_seconds + process->wall_seconds));
    tally_deinit(&columns);
}

static int by_track(const void *left, const void *right)
{
    const struct activity *one = left;
    const struct activity *other = right;
    return COMPARE(pair(one->process, one->thread), pair(other->process, other->thread));
}

/* Processes get numbers of their own, since an exec or another host repeats an id. */
static const struct activity *put_process(struct writer *writer, const struct process *process,
                                          const struct activity *next, const struct activity *last)
{
    const struct profile *profile = writer->profile;
    uint32_t index = VEC_INDEX(profile->processes, process), pid = FIRST_PROCESS_PID + index;
    const char *name = profile->programs.items[process->program].name;
    AUTO_FREE char *rank = format_text("rank %d: ", process->rank);
    put_name(writer, "process_name", pid, 0,
             format_text("%s%s (%u on %s)", process->rank >= 0 ? rank : "", name, process->pid,
                         process->host));
    put_name(writer, "thread_name", pid, pid, format_text("process"));
    put_slice(writer, &(struct lane){.pid = pid, .tid = pid}, "process", name,
              microseconds(process->start_seconds),
              microseconds(process->start_seconds + process->wall_seconds), process->command);
    for (const struct activity *first = next; first < last && first->process == index;
         first = next) {
        while (next < last && by_track(first, next) == 0)
            next++;
        struct lane lane = {.pid = pid, .tid = ++writer->last_id};
        put_name(writer, "thread_name", pid, lane.tid,
                 format_text("thread %u", process->threads.items[first->thread].tid));
        put_thread(writer, &lane, process, first, next);
        VEC_FREE(lane.open);
    }
    return next;
}

bool report_trace(const struct profile *profile, FILE *out, struct error *error)
{
    (void)error;
    AUTO_FREE uint32_t *node_of = allocate(profile->frames.count, sizeof *node_of);
    struct writer writer = {.profile = profile,
                            .out = out,
                            .node_of = node_of,
                            .tree = stack_tree_of(profile, node_of),
                            .last_id = FIRST_PROCESS_PID + profile->processes.count};
    AUTO_FREE struct activity *sorted = allocate(profile->activities.count, sizeof *sorted);
    uint32_t count = 0;
    VEC_EACH (activity, profile->activities)
        if (activity->timed && (activity->metric == METRIC_CPU || activity->metric == METRIC_WAIT))
            sorted[count++] = *activity;
    vec_sort(sorted, count, sizeof *sorted, by_track);
    fputs("{\"displayTimeUnit\":\"ms\",\"traceEvents\":[", out);
    put_flows(&writer);
    const struct activity *next = sorted;
    VEC_EACH (process, profile->processes)
        next = put_process(&writer, process, next, sorted + count);
    fputs("\n]}\n", out);
    VEC_FREE(writer.tree);
    return true;
}
