/* Plans as text, and the head of the workflow report. */
#include "report/plans.h"
#include "report/text/text.h"

enum { LABEL_WIDTH = 15, PATH_SHOWN = 5, CUT_SHOWN = 8 };

static void print_item(FILE *out, const char *label, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

static void print_item(FILE *out, const char *label, const char *format, ...)
{
    struct strings pool = {0};
    va_list arguments;
    va_start(arguments, format);
    const char *text = intern_vformat(&pool, format, arguments);
    va_end(arguments);
    print_wrapped(out, intern_format(&pool, "%-*s%s", LABEL_WIDTH, label, text), LABEL_WIDTH);
    strings_deinit(&pool);
}

static void append(char **text, const char *separator, const char *word)
{
    char *longer = format_text("%s%s%s", *text ? *text : "", *text ? separator : "", word);
    free(*text);
    *text = longer;
}

/* A long path shows its longest steps, with dots for the others. */
static void print_critical_path(const struct build *build, FILE *out)
{
    const index_list *path = &build->critical_path;
    AUTO_FREE bool *shown = allocate(path->count, sizeof *shown);
    for (uint32_t round = 0; round < PATH_SHOWN && round < path->count; round++) {
        uint32_t longest = NONE;
        for (uint32_t i = 0; i < path->count; i++)
            if (!shown[i] &&
                (longest == NONE || build->steps.items[path->items[i]].work.seconds >
                                        build->steps.items[path->items[longest]].work.seconds))
                longest = i;
        shown[longest] = true;
    }
    AUTO_FREE char *names = NULL;
    for (uint32_t i = 0; i < path->count; i++)
        if (shown[i] || i == 0 || shown[i - 1])
            append(&names, " > ", shown[i] ? build->steps.items[path->items[i]].target : "...");
    print_item(out, "Critical path", "%.2f s: %s", build->critical_seconds, names);
}

static void print_cut_flows(const struct build *build, const char *label, FILE *out)
{
    AUTO_FREE char *names = NULL;
    uint32_t count = 0;
    VEC_EACH (step, build->steps)
        if (step->cut_by_jobs && count++ < CUT_SHOWN)
            append(&names, ", ", step->target);
    AUTO_FREE char *rest = format_text(" and %u more", count - CUT_SHOWN);
    if (count > 0)
        print_item(out, label,
                   "-j sets how Flows with split= are cut, so another -j makes them anew and may "
                   "change their data: %s%s",
                   names, count > CUT_SHOWN ? rest : "");
}

static void print_elapsed(const struct profile *profile, FILE *out)
{
    AUTO_FREE char *text = format_text("%.2f s", profile->elapsed_seconds);
    AUTO_FREE char *jobs = format_text("with -j%u", profile->build.jobs);
    if (profile->build.jobs > 0)
        append(&text, " ", jobs);
    double share = busy_share(profile);
    AUTO_FREE char *busy = format_text("%u core%s, %.0f%% busy", profile->machine.cores,
                                       plural(profile->machine.cores), 100 * share);
    if (share >= 0)
        append(&text, " on ", busy);
    print_item(out, "Elapsed", "%s; peak memory %s", text, size_text(profile->peak_bytes).text);
}

static void print_best_plan(const struct profile *profile, FILE *out)
{
    const struct plan *plan = &profile->best_plan;
    if (plan->jobs == 0) {
        print_item(out, "Best plan", "none fits the memory; see 'sfprof plan'");
        return;
    }
    AUTO_FREE char *command = plan_command(plan, 0);
    print_item(out, "Best plan", "%s", command);
    print_item(out, "",
               "about %.2f s, against %.2f s for plain scons; 'sfprof plan' has the others",
               plan->seconds, profile->serial_plan.seconds);
    uint32_t unrecorded = count_unrecorded(&profile->build);
    if (unrecorded > 0)
        print_item(out, "", "These times leave out %u Flow%s with no recording", unrecorded,
                   plural(unrecorded));
    uint32_t failed = count_failed(profile);
    if (failed > 0)
        print_item(out, "", "These times are too short, as %u Flow%s failed or did not finish",
                   failed, plural(failed));
    if (plan->jobs > 1 || profile->build.jobs > 1)
        print_cut_flows(&profile->build, "", out);
}

void print_outlook(const struct profile *profile, FILE *out)
{
    const struct build *build = &profile->build;
    print_elapsed(profile, out);
    if (build->critical_path.count == 0)
        return;
    print_critical_path(build, out);
    print_item(out, "SCons itself", "%.2f s more: %.2f s to start, and %.1f ms for each command",
               build_own_seconds(build), build->start_seconds, 1000 * build->flow_seconds);
    if (profile->serial_plan.jobs > 0)
        print_best_plan(profile, out);
    print_item(out, "To go further",
               "'scons tune=1' tries threads and compiler flags, and times them");
}

static void print_table(const struct planning *planning, FILE *out)
{
    fprintf(out, "\n%9s %10s %6s %8s  %s\n", "seconds", "memory", "jobs", "threads",
            planning->nodes ? "jobs on each node" : "command");
    VEC_EACH (plan, planning->plans) {
        AUTO_FREE char *last = planning->nodes ? format_text("%u", plan->jobs / planning->nodes)
                                               : plan_command(plan, 0);
        fprintf(out, "%9.2f %10s %6u %8u  %s\n", plan->seconds, size_text(plan->peak_bytes).text,
                plan->jobs, plan->threads, last);
    }
    if (planning->too_large > 0)
        fprintf(out, "%u other split%s would not fit the memory\n", planning->too_large,
                plural(planning->too_large));
}

static void print_cluster(const struct planning *planning, FILE *out)
{
    const struct plan *best = planning->plans.items;
    AUTO_FREE char *request = plan_slurm_request(best, planning);
    AUTO_FREE char *command = plan_command(best, planning->nodes);
    uint32_t each = best->jobs / planning->nodes;
    fprintf(out, "\nThe fastest, under Slurm:\n  %s\n", request);
    fprintf(out, "Without Slurm, name each host and its jobs:\n  RSF_CLUSTER='HOST1 %u", each);
    if (planning->nodes > 1)
        fprintf(out, "%s HOST%u %u", planning->nodes > 2 ? " ..." : "", planning->nodes, each);
    fprintf(out, "' %s\n", command);
}

void print_plans(const struct profile *profile, const struct planning *planning, FILE *out)
{
    fputs("Plans for ", out);
    if (planning->nodes > 0)
        fprintf(out, "%u node%s of ", planning->nodes, plural(planning->nodes));
    fprintf(out, "%u core%s and %s, fastest first\n", planning->cores, plural(planning->cores),
            size_text(planning->memory_bytes).text);
    print_table(planning, out);
    if (planning->nodes > 0)
        print_cluster(planning, out);
    putc('\n', out);
    print_critical_path(&profile->build, out);
    print_cut_flows(&profile->build, "Altered by -j", out);
    fputs("\nAssumed:\n", out);
    VEC_EACH (assumption, planning->assumptions) {
        AUTO_FREE char *text = format_text("* %s", *assumption);
        print_wrapped(out, text, 2);
    }
}
