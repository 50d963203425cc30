/* What holds the memory at the peak. */
#include "report/report.h"
#include "report/text/text.h"

enum { LINES_SHOWN = 30 };
/* Of the peak, or of all that was allocated. */
#define LEAST_PERCENT 0.1

static void print_peak(const struct profile *profile, FILE *out)
{
    const struct process *process = &profile->processes.items[profile->largest_process];
    fprintf(out, "At its peak, at %.2f s, ", profile->peak_seconds);
    print_text(out, profile->programs.items[process->program].name, 0);
    fprintf(out, " (process %u", process->pid);
    if (process->rank >= 0)
        fprintf(out, ", rank %d", process->rank);
    fprintf(out, ") held %s in blocks, of which %s%s was ever touched.\n",
            metric_text(METRIC_HELD, profile->sum[METRIC_HELD]).text,
            process->complete ? "" : "at least ",
            size_text((uint64_t)profile->sum[METRIC_TOUCHED]).text);
    fprintf(
        out,
        "It had at most %s in memory, with its code, stacks, static arrays and mapped files.\n\n",
        size_text(process->peak_bytes).text);
}

bool report_memory(const struct profile *profile, FILE *out, struct error *error)
{
    (void)error;
    if (profile->allocations.count == 0) {
        fputs("No allocation was recorded. Static arrays and mmap are not followed.\n", out);
        return true;
    }
    if (profile->largest_process != NONE)
        print_peak(profile, out);
    fputs("      %    at peak    touched  allocated      blocks  line\n", out);
    uint32_t shown = 0;
    VEC_EACH (allocation, profile->allocations) {
        const double *sum = allocation->sum;
        double share = percent(sum[METRIC_HELD], profile->sum[METRIC_HELD]);
        if ((share < LEAST_PERCENT &&
             percent(sum[METRIC_ALLOCATED], profile->sum[METRIC_ALLOCATED]) < LEAST_PERCENT) ||
            shown++ >= LINES_SHOWN)
            continue;
        fprintf(out, " %6.2f %10s %10s %10s %11s  ", share,
                metric_text(METRIC_HELD, sum[METRIC_HELD]).text,
                metric_text(METRIC_TOUCHED, sum[METRIC_TOUCHED]).text,
                metric_text(METRIC_ALLOCATED, sum[METRIC_ALLOCATED]).text,
                metric_text(METRIC_ALLOCATIONS, sum[METRIC_ALLOCATIONS]).text);
        print_line(out, profile, allocation->function, allocation->line);
        putc('\n', out);
    }
    fputs("\nThe last two columns are over the whole of all processes. Blocks under 64 kB are "
          "sampled.\n",
          out);
    return true;
}
