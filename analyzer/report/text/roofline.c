/* The hot loops, the machine's ceilings, and what was not counted. */
#include "report/report.h"
#include "report/text/text.h"

enum { KERNELS_SHOWN = 15, FLOWS_NAMED = 3 };
/* Smaller parts of the uncounted time are in its total only. */
#define LEAST_PERCENT 1

static void print_kernel(FILE *out, const struct profile *profile, const struct kernel *kernel)
{
    uint32_t threads = profile->roofline.ceilings.items[kernel->ceilings].threads;
    double giga = threads / kernel->seconds / 1e9;
    fprintf(out, " %7.2f %8.3f %8.3f %7u ", kernel->seconds, kernel->flops / 1e9,
            kernel->bytes / 1e9, threads);
    if (kernel_is_timed(kernel))
        fprintf(out, "%7.1f %6.1f", kernel->flops * giga, kernel->bytes * giga);
    else
        fprintf(out, "%14s", "");
    fprintf(out, " %6s  %-7s ", count_or_blank((uint64_t)8 * kernel_vector_bytes(kernel)).text,
            kernel->bound ? kernel->bound : "");
    if (kernel->bound)
        fprintf(out, "%3.0f%% %-10.10s  ", 100 * kernel->of_limit, kernel->limit);
    else
        fprintf(out, "%17s", "");
    print_place(out, profile, kernel->function, kernel->file, kernel->line);
    putc('\n', out);
}

static void print_ceilings(FILE *out, const struct ceilings *ceilings)
{
    fprintf(out, "Ceilings for %u thread%s\n  Gflop/s in single precision:", ceilings->threads,
            plural(ceilings->threads));
    fprintf(out, " scalar %.1f", ceilings->flops_per_second[0] / 1e9);
    for (uint32_t i = 1; i < ceilings->widths; i++)
        fprintf(out, ", %u-bit %.1f", 8 * width_bytes(i), ceilings->flops_per_second[i] / 1e9);
    fputs("\n  GB/s:", out);
    for (uint32_t i = 0; i < ceilings->level_count; i++) {
        fputs(i ? ", " : " ", out);
        print_text(out, ceilings->levels[i].name, 0);
        fprintf(out, " %.1f", ceilings->levels[i].bytes_per_second / 1e9);
    }
    putc('\n', out);
}

/* Flows with one reason are next to each other. Gives the last of them. */
static const struct uncounted *print_flows(FILE *out, const struct roofline *roofline,
                                           const struct uncounted *first)
{
    size_t count = 0;
    size_t left = roofline->uncounted.count - VEC_INDEX(roofline->uncounted, first);
    fputs("Not counted at all:", out);
    for (; count < left && first[count].reason == first->reason; count++)
        if (count < FLOWS_NAMED) {
            fputs(count ? ", " : " ", out);
            print_text(out, first[count].name, 0);
        }
    if (count > FLOWS_NAMED)
        fprintf(out, " and %zu more", count - FLOWS_NAMED);
    fputs(": ", out);
    print_text(out, first->reason, 0);
    putc('\n', out);
    return first + count - 1;
}

static void print_uncounted(FILE *out, const struct roofline *roofline)
{
    double total = 0;
    VEC_EACH (part, roofline->uncounted)
        total += part->seconds > 0 ? part->seconds : 0;
    if (roofline->cpu_seconds > 0)
        fprintf(out, "Not counted: %.1f%% of %.2f s of CPU time\n",
                percent(total, roofline->cpu_seconds), roofline->cpu_seconds);
    const struct uncounted *printed = NULL;
    VEC_EACH (part, roofline->uncounted) {
        double share = percent(part->seconds, roofline->cpu_seconds);
        if (part->seconds < 0 && (printed == NULL || part > printed)) {
            printed = print_flows(out, roofline, part);
        } else if (share >= LEAST_PERCENT) {
            fprintf(out, " %6.1f%%  ", share);
            print_text(out, part->name, 0);
            fputs(*part->name ? ": " : "", out);
            print_text(out, part->reason, 0);
            putc('\n', out);
        }
    }
}

bool report_roofline(const struct profile *profile, FILE *out, struct error *error)
{
    (void)error;
    const struct roofline *roofline = &profile->roofline;
    if (!roofline->measured)
        return true;
    fputs("\nRoofline, from runs of its own. Bytes are those loaded and stored.\n", out);
    if (roofline->kernels.count > 0)
        fputs(" seconds    Gflop       GB threads Gflop/s   GB/s vector  bound   of limit         "
              "loop\n",
              out);
    bool has_blank = false;
    for (uint32_t i = 0; i < roofline->kernels.count && i < KERNELS_SHOWN; i++) {
        print_kernel(out, profile, &roofline->kernels.items[i]);
        has_blank |= roofline->kernels.items[i].bound == NULL;
    }
    if (roofline->kernels.count > KERNELS_SHOWN)
        fprintf(out, "The JSON report and the page have %u more.\n",
                roofline->kernels.count - KERNELS_SHOWN);
    if (has_blank)
        fputs("Rates and bounds are blank where a loop has too few samples.\n", out);
    VEC_EACH (ceilings, roofline->ceilings)
        print_ceilings(out, ceilings);
    print_uncounted(out, roofline);
    return true;
}
