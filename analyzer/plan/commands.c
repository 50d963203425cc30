/* A plan as commands to paste. */
#include "plan/plan.h"

#include <math.h>

/* Slurm kills a job that outgrows its request, so that is generous. SCons needs memory too. */
#define MEMORY_FACTOR 1.25
#define SPARE_MEBIBYTES 512
#define TIME_FACTOR 2
#define SPARE_MINUTES 5
#define MEBIBYTE 1048576.0

char *plan_command(const struct plan *plan, uint32_t nodes)
{
    /* pscons takes its -j from the allocation. */
    return nodes ? format_text("OMP_NUM_THREADS=%u pscons", plan->threads)
                 : format_text("OMP_NUM_THREADS=%u scons -j%u", plan->threads, plan->jobs);
}

char *plan_slurm_request(const struct plan *plan, const struct planning *planning)
{
    AUTO_FREE char *command = plan_command(plan, planning->nodes);
    double wanted = ceil(MEMORY_FACTOR * (double)plan->peak_bytes / MEBIBYTE) + SPARE_MEBIBYTES;
    double allowed = fmax(floor((double)planning->memory_bytes / MEBIBYTE), 1);
    return format_text("sbatch --nodes=%u --ntasks-per-node=%u --cpus-per-task=%u --mem=%.0fM "
                       "--time=%.0f --wrap='%s'",
                       planning->nodes, plan->jobs / planning->nodes, plan->threads,
                       fmin(wanted, allowed),
                       ceil(TIME_FACTOR * plan->seconds / 60) + SPARE_MINUTES, command);
}
