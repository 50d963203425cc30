/* The head of every text report: what ran, the totals and the findings. */
#include "report/plans.h"
#include "report/report.h"
#include "report/text/text.h"

#include <math.h>

/* A smaller share of cut stacks is not worth a mention. */
#define NOTABLE_SHARE 0.005
#define OVERLAP_FACTOR 1.001

static void print_totals(const struct profile *profile, FILE *out)
{
    fprintf(out, "%u run%s, %u process%s", profile->runs, plural(profile->runs),
            profile->processes.count, profile->processes.count == 1 ? "" : "es");
    if (profile->ranks.count > 0)
        fprintf(out, ", %u rank%s", profile->ranks.count, plural(profile->ranks.count));
    /* The wall times of runs that overlap sum to more than anyone waited. */
    bool overlap =
        profile->wall_seconds > OVERLAP_FACTOR * profile->elapsed_seconds && profile->runs > 1;
    fprintf(out, ": %.2f s %s, %.2f s CPU (%.0f sample%s), ",
            overlap ? profile->elapsed_seconds : profile->wall_seconds,
            overlap ? "elapsed" : "wall", profile->sum[METRIC_CPU], profile->samples,
            plural((uint64_t)llround(profile->samples)));
    if (profile->waits_missing && profile->sum[METRIC_WAIT] < LEAST_PRINTED_SECONDS)
        fputs("waiting not measured\n", out);
    else
        fprintf(out, "%s%.2f s waiting\n", profile->waits_missing ? "at least " : "",
                profile->sum[METRIC_WAIT]);
    const struct spread *cpu = &profile->cpu_over_runs;
    if (profile->runs > 1 && profile->families.count <= 1)
        fprintf(out, "CPU time of a run: least %.2f s, mean %.2f s, most %.2f s\n", cpu->minimum,
                cpu->mean, cpu->maximum);
    if (profile->paused_seconds > 0)
        fprintf(out, "Left out by moncontrol(0): %.2f s CPU\n", profile->paused_seconds);
    if (profile->cut_seconds > NOTABLE_SHARE * profile->sum[METRIC_CPU])
        fprintf(out,
                "%.1f%% of the CPU time is in stacks that lack their outer callers (" MARK_CUT
                ")\n",
                percent(profile->cut_seconds, profile->sum[METRIC_CPU]));
}

static void print_summary(const struct profile *profile, bool with_outlook, FILE *out)
{
    AUTO_FREE char *title = profile_title(profile);
    fputs("Profile of ", out);
    print_text(out, title, 0);
    putc('\n', out);
    print_totals(profile, out);
    VEC_EACH (warning, profile->warnings) {
        AUTO_FREE char *text = format_text("Warning: %s", *warning);
        print_wrapped(out, text, 2);
    }
    if (with_outlook) {
        putc('\n', out);
        print_outlook(profile, out);
    }
    if (profile->findings.count > 0)
        fputs("\nFindings:\n", out);
    VEC_EACH (finding, profile->findings) {
        AUTO_FREE char *text = format_text("* %s: %s", finding->kind, finding->message);
        print_wrapped(out, text, 2);
        if (finding->command)
            fprintf(out, "    %s\n", finding->command);
    }
    putc('\n', out);
}

bool report_summary(const struct profile *profile, FILE *out, struct error *error)
{
    (void)error;
    print_summary(profile, false, out);
    return true;
}

bool report_workflow_summary(const struct profile *profile, FILE *out, struct error *error)
{
    (void)error;
    print_summary(profile, profile->flows.count > 0, out);
    return true;
}
