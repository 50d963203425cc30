/* The short table that ends a profiled build. */
#include "report/report.h"
#include "report/text/text.h"

enum {
    FAMILIES_SHOWN = 10,
    STARTED_SHOWN = 6,
    MODULES_SHOWN = 5,
    FUNCTIONS_SHOWN = 8,
    LINES_SHOWN = 5
};

/* The other programs that one stage ran in a family's Flows, the first few that the slowest ran. */
static void print_started(FILE *out, const struct profile *profile, uint32_t family, uint32_t index)
{
    const struct flow *model = &profile->flows.items[profile->families.items[family].slowest];
    const struct stage *stage = &model->stages.items[index];
    for (uint32_t i = 0; i < stage->started.count && i < STARTED_SHOWN; i++) {
        struct started sum = {stage->started.items[i].name, 0, 0};
        VEC_EACH (flow, profile->flows) {
            if (flow->family != family)
                continue;
            VEC_EACH (started, flow->stages.items[index].started) {
                sum.runs += started->name == sum.name ? started->runs : 0;
                sum.cpu_seconds += started->name == sum.name ? started->cpu_seconds : 0;
            }
        }
        fprintf(out, "%8s %8.2f %38s        runs ", "", sum.cpu_seconds, "");
        print_text(out, sum.name, 0);
        fprintf(out, sum.runs > 1 ? ", %u times\n" : "\n", sum.runs);
    }
}

/* Adds up the stages of a family's Flows, which all have the same ones. */
static void print_stages(FILE *out, const struct profile *profile, uint32_t family)
{
    const struct flow *model = &profile->flows.items[profile->families.items[family].slowest];
    for (uint32_t i = 0; i < model->stages.count; i++) {
        struct stage sum = {0};
        uint32_t holding = 0;
        VEC_EACH (flow, profile->flows) {
            if (flow->family != family)
                continue;
            const struct stage *stage = &flow->stages.items[i];
            sum.wall_seconds += stage->wall_seconds;
            sum.cpu_seconds += stage->cpu_seconds;
            sum.wait_seconds += stage->wait_seconds;
            sum.peak_bytes =
                stage->peak_bytes > sum.peak_bytes ? stage->peak_bytes : sum.peak_bytes;
            sum.read_bytes += stage->read_bytes;
            sum.written_bytes += stage->written_bytes;
            holding += flow->bottleneck == i;
        }
        fprintf(out, "%8.2f %8.2f %8.2f %9s %9s %9s    %s", sum.wall_seconds, sum.cpu_seconds,
                sum.wait_seconds, size_text(sum.peak_bytes).text, size_text(sum.read_bytes).text,
                size_text(sum.written_bytes).text, model->stages.items[i].piped ? "| " : "  ");
        print_text(out, model->stages.items[i].name, 0);
        bool holds = 2 * holding > profile->families.items[family].wall_seconds.count;
        fputs(holds ? "  <- holds the pipe up\n" : "\n", out);
        print_started(out, profile, family, i);
    }
}

static void print_family(FILE *out, const struct profile *profile, uint32_t index)
{
    const struct family *family = &profile->families.items[index];
    const struct spread *wall = &family->wall_seconds;
    double waiting = 0;
    uint32_t failed = 0;
    VEC_EACH (flow, profile->flows) {
        waiting += flow->family == index ? flow->wait_seconds : 0;
        failed += flow->family == index && flow->status != 0;
    }
    fprintf(out, "%8.2f %8.2f %8.2f %29s  ", spread_sum(wall), spread_sum(&family->cpu_seconds),
            waiting, "");
    print_text(out, family->name, 0);
    if (wall->count > 1)
        fprintf(out, "  %u %s: %.2f to %.2f s, mean %.2f", wall->count,
                family->name == profile->flows.items[family->slowest].target ? "runs" : "Flows",
                wall->minimum, wall->maximum, wall->mean);
    if (failed > 0)
        fprintf(out, wall->count > 1 ? "  (%u failed or unfinished)" : "  (failed or unfinished)",
                failed);
    putc('\n', out);
}

static void print_flows(FILE *out, const struct profile *profile)
{
    fputs("    wall      CPU  waiting    memory      read   written  Flow and stages\n", out);
    double wall = 0;
    double cpu = 0;
    uint32_t others = 0;
    for (uint32_t i = 0; i < profile->families.count; i++) {
        const struct family *family = &profile->families.items[i];
        if (i < FAMILIES_SHOWN) {
            print_family(out, profile, i);
            print_stages(out, profile, i);
        } else {
            wall += spread_sum(&family->wall_seconds);
            cpu += spread_sum(&family->cpu_seconds);
            others += family->wall_seconds.count;
        }
    }
    if (others > 0)
        fprintf(out, "%8.2f %8.2f %38s  %u other Flow%s\n", wall, cpu, "", others, plural(others));
}

static void print_hot_functions(FILE *out, const struct profile *profile)
{
    fputs("      %   seconds       calls  function\n", out);
    for (uint32_t i = 0; i < profile->functions.count && i < FUNCTIONS_SHOWN; i++) {
        const struct function *function = &profile->functions.items[i];
        if (function->self[METRIC_CPU] == 0)
            break;
        fprintf(out, " %6.2f %9.2f %11s  ",
                percent(function->self[METRIC_CPU], profile->sum[METRIC_CPU]),
                function->self[METRIC_CPU],
                count_or_blank(function->counted ? function->calls : 0).text);
        print_function(out, profile, i);
        putc('\n', out);
    }
}

bool report_workflow(const struct profile *profile, FILE *out, struct error *error)
{
    if (profile->processes.count == 0)
        return true; /* the summary names the Flows that were not run */
    if (profile->flows.count == 0)
        return fail(error, "the recording holds no Flows; record them with 'scons profile=1'");
    print_flows(out, profile);
    putc('\n', out);
    print_hot_functions(out, profile);
    putc('\n', out);
    print_modules(out, profile, MODULES_SHOWN);
    const struct line *hottest = profile->lines.items;
    if (profile->lines.count > 0 && line_seconds(hottest) > 0) {
        putc('\n', out);
        print_hot_lines(out, profile, LINES_SHOWN);
    }
    return true;
}
