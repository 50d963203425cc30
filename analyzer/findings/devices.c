/* Findings about work on CUDA devices. */
#include "findings/kinds.h"
#include "format_operations.h"

#include <inttypes.h>
#include <math.h>

/* A line that copies this often in one process is in a loop. */
enum { LOOP_COPIES = 100 };
/* Launching a kernel takes the host about as long as this. */
#define TINY_SECONDS 10e-6
enum { MANY_LAUNCHES = 1000 };
/* Of the time from a device's first work to its last. */
#define COPYING_SHARE 0.20
#define IDLE_SHARE 0.30
/* Of the process's wall time. */
#define NOTABLE_SHARE 0.05

/* What one kind of waste costs on one device. */
struct waste {
    const struct device *device;
    const struct device_work *worst;
    uint64_t count;
    uint64_t bytes;
    double seconds;      /* of the work */
    double lost_seconds; /* 0 if it is not worth a finding */
};

static double span_of(const struct device *device)
{
    return device->busy_seconds + device->idle_seconds;
}

static void waste_add(struct waste *waste, const struct device_work *work)
{
    waste->count += work->operation.count;
    waste->bytes += work->bytes;
    waste->seconds += work->operation.seconds;
}

/* Copies that run beside kernels cost nothing. */
static struct waste weigh_copies(const struct device *device)
{
    struct waste waste = {.device = device};
    double computing = 0;
    VEC_EACH (work, device->work) {
        const char *name = work->operation.name;
        computing += work->is_copy ? 0 : work->operation.seconds;
        if (work->is_copy && work->operation.count >= LOOP_COPIES &&
            (strcmp(name, SFP_COPY_TO_DEVICE) == 0 || strcmp(name, SFP_COPY_TO_HOST) == 0)) {
            waste_add(&waste, work);
            waste.worst = waste.worst ? waste.worst : work;
        }
    }
    double exposed = fmin(waste.seconds, device->busy_seconds - computing);
    waste.lost_seconds = computing > 0 && exposed >= COPYING_SHARE * span_of(device) ? exposed : 0;
    return waste;
}

/* Only so much of the idle time can be the launches' fault. */
static struct waste weigh_launches(const struct device *device)
{
    struct waste waste = {.device = device};
    VEC_EACH (work, device->work) {
        const struct operation_sum *operation = &work->operation;
        if (work->is_copy || operation->seconds >= TINY_SECONDS * (double)operation->count)
            continue;
        waste_add(&waste, work);
        if (!waste.worst || operation->count > waste.worst->operation.count)
            waste.worst = work;
    }
    double idle = fmin(device->idle_seconds, TINY_SECONDS * (double)waste.count);
    waste.lost_seconds =
        waste.count >= MANY_LAUNCHES && idle >= IDLE_SHARE * span_of(device) ? idle : 0;
    return waste;
}

/* Gives the device that loses most. Processes of one run lose their time side by side, so the
 * saving has only that device's process. */
static struct waste find_worst(const struct profile *profile,
                               struct waste (*weigh)(const struct device *), struct tally *saving)
{
    struct waste worst = {0};
    AUTO_FREE struct waste *by_run = allocate(profile->runs, sizeof *by_run);
    VEC_EACH (device, profile->devices) {
        const struct process *process = &profile->processes.items[device->process];
        struct waste waste = weigh(device);
        if (!device->timed || waste.lost_seconds < NOTABLE_SHARE * process->wall_seconds)
            continue;
        if (waste.lost_seconds > by_run[process->run].lost_seconds)
            by_run[process->run] = waste;
        worst = waste.lost_seconds > worst.lost_seconds ? waste : worst;
    }
    for (uint32_t run = 0; run < profile->runs; run++)
        if (by_run[run].device)
            tally_add(saving, SAVED_AROUND, by_run[run].device->process, by_run[run].lost_seconds);
    return worst;
}

static const char *origin(struct profile *profile, const struct operation_sum *operation)
{
    return operation->function == NONE
               ? ""
               : intern_format(&profile->strings, " in %s",
                               place_name(profile, operation->function, operation->line));
}

static void find_copies_in_loop(struct profile *profile)
{
    AUTO_TALLY saving = {0};
    struct waste waste = find_worst(profile, weigh_copies, &saving);
    if (!waste.worst)
        return;
    const struct operation_sum *worst = &waste.worst->operation;
    add_finding(profile, "copies-in-loop", worst->function, &saving,
                "%" PRIu64 " copies between host and device, of %.1f MB in all, took %.0f%% of the "
                "device's time with no kernel beside them; most of it from %s%s. Keep the data on "
                "the device during the time loop and copy it once, or overlap the copies with "
                "kernels through cudaMemcpyAsync and pinned memory.",
                waste.count, (double)waste.bytes / 1e6,
                100 * waste.lost_seconds / span_of(waste.device), worst->name,
                origin(profile, worst));
}

static void find_tiny_kernels(struct profile *profile)
{
    AUTO_TALLY saving = {0};
    struct waste waste = find_worst(profile, weigh_launches, &saving);
    if (!waste.worst)
        return;
    const struct operation_sum *worst = &waste.worst->operation;
    add_finding(profile, "tiny-kernels", worst->function, &saving,
                "%" PRIu64 " kernels ran for %.1f microseconds on average, which is no longer than "
                "a launch takes, and the device was idle for %.0f%% of its time. The most frequent "
                "is %s%s. Fuse them, give each more work, or replay them as a CUDA graph.",
                waste.count, 1e6 * waste.seconds / (double)waste.count,
                100 * waste.device->idle_seconds / span_of(waste.device), worst->name,
                origin(profile, worst));
}

void find_device_waste(struct profile *profile)
{
    find_copies_in_loop(profile);
    find_tiny_kernels(profile);
}
