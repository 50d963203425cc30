#include "report/text/top.h"

#include "model/programs.h"
#include "report/order.h"
#include "report/text/text.h"

#include <inttypes.h>

enum table_kind { FLOWS, PROCESSES, FUNCTIONS, ALLOCATIONS, TABLES };
/* The heading of the frame; and of each table, with the blank line before it. */
enum { HEAD_LINES = 3, TABLE_HEAD_LINES = 2 };
enum { MOST_ALLOCATIONS = 5, COMMAND_WIDTH = 200 };

struct top {
    FILE *out;
    const struct glance *glance;
    const struct profile *profile;
    index_list rows[TABLES];
};

/* A shell or a launcher that only waits for its children says nothing. */
static bool is_shown(const struct top *top, uint32_t index)
{
    const struct process *process = &top->profile->processes.items[index];
    return top->glance->states[index]->running &&
           (!is_launcher(top->profile->programs.items[process->program].name) ||
            process->cpu_seconds > process->wall_seconds / 10);
}

static double cores_of(const struct top *top, uint32_t index)
{
    const struct process *process = &top->profile->processes.items[index];
    double lately = top->glance->states[index]->cores;
    return lately >= 0 ? lately : percent(process->cpu_seconds, process->wall_seconds) / 100;
}

static int busiest_first(uint32_t left, uint32_t right, const void *top)
{
    return COMPARE(cores_of(top, right), cores_of(top, left));
}

static void find_rows(struct top *top)
{
    const struct profile *profile = top->profile;
    AUTO_FREE bool *runs = allocate(profile->flows.count, sizeof *runs);
    for (uint32_t i = 0; i < profile->processes.count; i++) {
        if (top->glance->states[i]->running && profile->processes.items[i].flow != NONE)
            runs[profile->processes.items[i].flow] = true;
        if (is_shown(top, i))
            *VEC_PUSH(top->rows[PROCESSES]) = i;
    }
    if (top->rows[PROCESSES].count > 0)
        sort_indices(top->rows[PROCESSES].items, top->rows[PROCESSES].count, busiest_first, top);
    for (uint32_t i = 0; i < profile->flows.count; i++)
        if (runs[i])
            *VEC_PUSH(top->rows[FLOWS]) = i;
    for (uint32_t i = 0; i < profile->functions.count; i++)
        if (profile->functions.items[i].self[METRIC_CPU] >= LEAST_PRINTED_SECONDS)
            *VEC_PUSH(top->rows[FUNCTIONS]) = i;
    for (uint32_t i = 0; i < profile->allocations.count && i < MOST_ALLOCATIONS; i++)
        if (percent(profile->allocations.items[i].sum[METRIC_HELD], profile->sum[METRIC_HELD]) >= 1)
            *VEC_PUSH(top->rows[ALLOCATIONS]) = i;
}

static void print_flow(const struct top *top, uint32_t index)
{
    const struct flow *flow = &top->profile->flows.items[index];
    fprintf(top->out, "%9.1f  ", flow->wall_seconds);
    print_text(top->out, flow->target, 0);
    for (uint32_t i = 0; i < flow->stages.count && i < COMMAND_WIDTH / 10; i++) {
        fputs(i == 0 ? ": " : flow->stages.items[i].piped ? " | " : "; ", top->out);
        print_text(top->out, flow->stages.items[i].name, 0);
    }
}

static void print_process(const struct top *top, uint32_t index)
{
    const struct process *process = &top->profile->processes.items[index];
    uint64_t resident = top->glance->states[index]->resident_bytes;
    uint64_t peak = resident > process->peak_bytes ? resident : process->peak_bytes;
    fprintf(top->out, "%9.1f %6.0f %9s %9s %8" PRIu32 "  ", process->cpu_seconds,
            100 * cores_of(top, index), resident ? size_text(resident).text : "",
            peak ? size_text(peak).text : "", process->pid);
    if (resident == 0) {
        print_text(top->out, process->host, 0);
        fputs(": ", top->out);
    }
    if (process->rank >= 0)
        fprintf(top->out, "rank %d: ", process->rank);
    /* The folder of its program would take up the line. */
    const char *name = memrchr(process->command, '/', strcspn(process->command, " '"));
    print_text(top->out, name ? name + 1 : process->command, COMMAND_WIDTH);
}

static void print_hot_function(const struct top *top, uint32_t index)
{
    double own = top->profile->functions.items[index].self[METRIC_CPU];
    fprintf(top->out, "%9.2f %6.1f  ", own, percent(own, top->profile->sum[METRIC_CPU]));
    print_function(top->out, top->profile, index);
}

static void print_allocation(const struct top *top, uint32_t index)
{
    const struct allocation *allocation = &top->profile->allocations.items[index];
    fprintf(top->out, "%9s  ", metric_text(METRIC_HELD, allocation->sum[METRIC_HELD]).text);
    print_line(top->out, top->profile, allocation->function, allocation->line);
}

static const struct {
    const char *heading;
    void (*print_row)(const struct top *top, uint32_t index);
} tables[TABLES] = {
    [FLOWS] = {"   wall s  running Flow", print_flow},
    [PROCESSES] = {"    CPU s   %CPU    memory      peak      pid  running process", print_process},
    [FUNCTIONS] = {"    CPU s      %  function", print_hot_function},
    [ALLOCATIONS] = {"     held  line, at the peak of the largest process", print_allocation},
};

static void print_head(const struct top *top, const char *folder)
{
    const struct survey *survey = top->glance->survey;
    const struct profile *profile = top->profile;
    print_text(top->out, folder, 0);
    if (survey->newest.count == 0) {
        fputs(": nothing has been recorded yet\n", top->out);
        return;
    }
    fprintf(top->out, ": %u of %u process%s running\n", survey->running, survey->newest.count,
            survey->newest.count == 1 ? "" : "es");
    if (survey->flows_ended + survey->flows_failed + top->rows[FLOWS].count > 0)
        fprintf(top->out, "Flows: %u done, %u failed, %s%u running\n", survey->flows_ended,
                survey->flows_failed, profile->processes.count < survey->running ? "at least " : "",
                top->rows[FLOWS].count);
    if (profile->processes.count < survey->newest.count)
        fprintf(top->out, "The newest %u processes: ", profile->processes.count);
    fprintf(top->out, "%.2f s CPU (%.0f samples) in %.2f s\n", profile->sum[METRIC_CPU],
            profile->samples, profile->elapsed_seconds);
}

/* A row at a time to each table that wants more. */
static void share_lines(const struct top *top, uint32_t lines, uint32_t shown[TABLES])
{
    uint32_t left = lines > HEAD_LINES ? lines - HEAD_LINES : 0;
    for (uint32_t before = NONE; left != before;) {
        before = left;
        for (int kind = 0; kind < TABLES; kind++) {
            uint32_t cost = shown[kind] == 0 ? 1 + TABLE_HEAD_LINES : 1;
            if (shown[kind] < top->rows[kind].count && cost <= left) {
                shown[kind]++;
                left -= cost;
            }
        }
    }
}

void print_top(FILE *out, const char *folder, const struct glance *glance, uint32_t lines)
{
    struct top top = {.out = out, .glance = glance, .profile = &glance->profile};
    find_rows(&top);
    print_head(&top, folder);
    uint32_t shown[TABLES] = {0};
    share_lines(&top, lines, shown);
    for (int kind = 0; kind < TABLES; kind++) {
        if (shown[kind] > 0)
            fprintf(out, "\n%s", tables[kind].heading);
        if (shown[kind] > 0 && shown[kind] < top.rows[kind].count)
            fprintf(out, " (%u of %u)", shown[kind], top.rows[kind].count);
        top.rows[kind].count = shown[kind];
        VEC_EACH (index, top.rows[kind]) {
            putc('\n', out);
            tables[kind].print_row(&top, *index);
        }
        if (shown[kind] > 0)
            putc('\n', out);
        VEC_FREE(top.rows[kind]);
    }
}
