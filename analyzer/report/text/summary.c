/* The head of every text report: what ran, the totals and the findings. */
#include "report/report.h"
#include "report/text/text.h"

#include <math.h>

/* A smaller share of cut stacks is not worth a mention. */
#define NOTABLE_SHARE 0.005

static void print_totals(const struct profile *profile, FILE *out)
{
    fprintf(out, "%u run%s, %u process%s", profile->runs, plural(profile->runs),
            profile->processes.count, profile->processes.count == 1 ? "" : "es");
    if (profile->ranks.count > 0)
        fprintf(out, ", %u rank%s", profile->ranks.count, plural(profile->ranks.count));
    fprintf(out, ": %.2f s wall, %.2f s CPU (%.0f sample%s), ", profile->wall_seconds,
            profile->sum[METRIC_CPU], profile->samples,
            plural((uint64_t)llround(profile->samples)));
    if (profile->waits_missing && profile->sum[METRIC_WAIT] < 0.005)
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

bool report_summary(const struct profile *profile, FILE *out, struct error *error)
{
    (void)error;
    AUTO_FREE char *title = profile_title(profile);
    fputs("Profile of ", out);
    print_text(out, title, 0);
    putc('\n', out);
    print_totals(profile, out);
    VEC_EACH (warning, profile->warnings) {
        AUTO_FREE char *text = format_text("Warning: %s", *warning);
        print_wrapped(out, text, 2);
    }
    if (profile->findings.count > 0)
        fputs("\nFindings:\n", out);
    VEC_EACH (finding, profile->findings) {
        AUTO_FREE char *text = format_text("* %s: %s", finding->kind, finding->message);
        print_wrapped(out, text, 2);
    }
    putc('\n', out);
    return true;
}
