/* The table of time spent blocked. */
#include "report/report.h"
#include "report/text/text.h"

bool report_waits(const struct profile *profile, FILE *out, struct error *error)
{
    (void)error;
    if (profile->waits.count == 0 || profile->waits.items[0].seconds < LEAST_PRINTED_SECONDS)
        return true;
    fputs("\nWaiting (time blocked, summed over threads):\n\n"
          "      %   seconds  for         where\n",
          out);
    VEC_EACH (wait, profile->waits) {
        if (wait->seconds < LEAST_PRINTED_SECONDS)
            break;
        fprintf(out, " %6.2f %9.2f  %-10s  ", percent(wait->seconds, profile->sum[METRIC_WAIT]),
                wait->seconds, wait_kind_name(wait->kind));
        print_line(out, profile, wait->function, wait->line);
        if (wait->call != NONE) {
            fputs(", in ", out);
            print_text(out, profile->functions.items[wait->call].name, 0);
        }
        putc('\n', out);
    }
    if (profile->idle_seconds >= LEAST_PRINTED_SECONDS)
        fprintf(out,
                "\nLeft out: %.2f s of idle helper threads, and of parents waiting for children.\n",
                profile->idle_seconds);
    return true;
}
