/* Which ceiling holds a kernel: the one at which its work would take longest. */
#include "roofline/roofline.h"

#include <math.h>

/* Below this share of every ceiling, a loop is waiting for its own results. */
#define LEAST_BOUND_SHARE 0.4
/* Traffic is an estimate, which cannot see all reuse. One that would need this many times a level's
 * bandwidth is shown to be wrong. */
#define DISPROVED_SHARE 1.5

static void consider(struct kernel *kernel, double share, const char *bound, const char *limit)
{
    if (share > kernel->of_limit || kernel->limit == NULL) {
        kernel->of_limit = share;
        kernel->bound = bound;
        kernel->limit = limit;
    }
}

void judge_kernel(struct kernel *kernel, const struct ceilings *ceilings)
{
    double elapsed = kernel->seconds / ceilings->threads;
    double computing = 0;
    for (uint32_t width = 0; width < ceilings->widths; width++)
        computing += kernel->operations[width] / ceilings->operations_per_second[width];
    consider(kernel, computing / elapsed, "compute", "arithmetic");
    /* The first cache serves only so many accesses a cycle, however narrow they are. */
    double accessing = fmax(kernel->accesses / ceilings->accesses_per_second,
                            kernel->bytes / ceilings->levels[0].bytes_per_second);
    consider(kernel, accessing / elapsed, "cache", ceilings->levels[0].name);
    double least = kernel->flops / ceilings->flops_per_second[ceilings->widths - 1] / elapsed;
    for (uint32_t i = 1; kernel->has_traffic && i < ceilings->level_count; i++) {
        double share = kernel->traffic[i] / ceilings->levels[i].bytes_per_second / elapsed;
        if (share >= DISPROVED_SHARE)
            continue;
        consider(kernel, share, i + 1 < ceilings->level_count ? "cache" : "memory",
                 ceilings->levels[i].name);
        least = fmax(least, share);
    }
    kernel->least_seconds = kernel_is_timed(kernel) ? fmin(least, 1) * kernel->seconds : 0;
    if (kernel->of_limit < LEAST_BOUND_SHARE)
        kernel->bound = "latency";
    if (!kernel->has_traffic || !kernel_is_timed(kernel))
        kernel->bound = NULL;
    kernel->of_limit = fmin(kernel->of_limit, 1);
}
