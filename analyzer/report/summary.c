/* The head of every text report: what ran, the totals and the findings. */
#include "base/map.h"
#include "report/report.h"
#include "report/text.h"

#include <inttypes.h>

/* Smaller shares, of cut stacks or of a shell beside its program, are not worth a mention. */
#define NOTABLE_SHARE 0.005

/* A Flow that was repeated counts once. */
static uint32_t count_targets(const struct profile *profile)
{
    struct map seen = {0};
    VEC_EACH (flow, profile->flows)
        map_slot(&seen, (uintptr_t)flow->target, 0);
    uint32_t count = (uint32_t)seen.count;
    map_deinit(&seen);
    return count;
}

static void print_subject(const struct profile *profile, FILE *out)
{
    uint32_t targets = count_targets(profile);
    if (targets > 1 || profile->processes.count == 0) {
        fprintf(out, "Profile of %u Flows\n", targets);
        return;
    }
    const struct process *busiest = profile->processes.items;
    VEC_EACH (process, profile->processes)
        if (process->cpu_seconds > busiest->cpu_seconds)
            busiest = process;
    double others = 0;
    VEC_EACH (process, profile->processes)
        others += process->command == busiest->command ? 0 : process->cpu_seconds;
    fputs("Profile of ", out);
    const char *command = busiest->command;
    if (*command == '/')
        for (const char *at = command; *at && *at != ' '; at++)
            command = *at == '/' ? at + 1 : command;
    print_text(out, command, 70);
    fputs(others > NOTABLE_SHARE * profile->cpu_seconds ? " and others\n" : "\n", out);
}

static void print_totals(const struct profile *profile, FILE *out)
{
    fprintf(out, "%u run%s, %u process%s", profile->runs, plural(profile->runs),
            profile->processes.count, profile->processes.count == 1 ? "" : "es");
    if (profile->ranks.count > 0)
        fprintf(out, ", %u rank%s", profile->ranks.count, plural(profile->ranks.count));
    fprintf(out, ": %.2f s wall, %.2f s CPU (%" PRIu64 " sample%s), ", profile->wall_seconds,
            profile->cpu_seconds, profile->samples, plural(profile->samples));
    if (profile->waits_missing && profile->wait_seconds < 0.005)
        fputs("waiting not measured\n", out);
    else
        fprintf(out, "%s%.2f s waiting\n", profile->waits_missing ? "at least " : "",
                profile->wait_seconds);
    const struct spread *cpu = &profile->cpu_over_runs;
    if (profile->runs > 1 && profile->families.count <= 1)
        fprintf(out, "CPU time of a run: least %.2f s, mean %.2f s, most %.2f s\n", cpu->minimum,
                cpu->mean, cpu->maximum);
    if (profile->paused_seconds > 0)
        fprintf(out, "Left out by moncontrol(0): %.2f s CPU\n", profile->paused_seconds);
    if (profile->cut_seconds > NOTABLE_SHARE * profile->cpu_seconds)
        fprintf(out,
                "%.1f%% of the CPU time is in stacks that lack their outer callers (" MARK_CUT
                ")\n",
                percent(profile->cut_seconds, profile->cpu_seconds));
}

bool report_summary(const struct profile *profile, FILE *out, struct error *error)
{
    (void)error;
    print_subject(profile, out);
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
