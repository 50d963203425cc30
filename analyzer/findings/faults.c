/* The finding that the kernel's handing out of pages takes the time. */
#include "findings/calls.h"
#include "findings/kinds.h"
#include "model/libraries.h"

#include <math.h>

#define FAULT_SHARE 0.15
/* Enough to clear a huge page. System time beyond this has another cause. */
#define LONGEST_FAULT_SECONDS 200e-6
enum { PAGE_BYTES = 4096 };

static bool is_among(const struct function *function, const char *const *names)
{
    return is_glibc(function->module) &&
           starts_with_any(function->name + strspn(function->name, "_"), names);
}

double fault_seconds(const struct profile *profile, const struct frame *frame)
{
    static const char *const touching[] = {"memset",     "memcpy",    "memmove", "mempcpy",
                                           "int_malloc", "sysmalloc", "malloc",  NULL};
    const struct function *function = &profile->functions.items[frame->function];
    if (function->role == ROLE_MARK ||
        (is_glibc(function->module) && !is_among(function, touching)))
        return 0;
    return fmin(frame->self[METRIC_SYSTEM], LONGEST_FAULT_SECONDS * frame->self[METRIC_FAULTS]);
}

static double mapping_seconds(const struct profile *profile, const struct frame *frame)
{
    static const char *const calls[] = {"munmap", "mmap", "brk", "madvise", NULL};
    return is_among(&profile->functions.items[frame->function], calls) ? frame->self[METRIC_CPU]
                                                                       : 0;
}

double *paging_seconds_by_frame(const struct profile *profile)
{
    double *seconds = allocate(profile->frames.count, sizeof *seconds);
    for (uint32_t i = profile->frames.count; i-- > 0;) {
        const struct frame *frame = &profile->frames.items[i];
        seconds[i] += fault_seconds(profile, frame) + mapping_seconds(profile, frame);
        if (profile->functions.items[frame->function].role != ROLE_USER && frame->parent != NONE)
            seconds[frame->parent] += seconds[i];
    }
    return seconds;
}

void take_out_faults(const struct profile *profile, struct tally *functions)
{
    AUTO_FREE double *faulting = allocate(profile->functions.count, sizeof *faulting);
    VEC_EACH (frame, profile->frames)
        faulting[frame->function] += fault_seconds(profile, frame);
    /* Where faults take most of the time, the rest is mostly their cache misses. */
    VEC_EACH (sum, functions->sums)
        sum->seconds =
            2 * faulting[sum->item] > sum->seconds ? 0 : sum->seconds - faulting[sum->item];
}

/* Whether a program's processes took their pages twice over. */
static bool faults_again(const struct profile *profile, uint32_t program)
{
    double faults = 0, allocated = 0, peaks = 0;
    VEC_EACH (frame, profile->frames)
        if (frame->program == program) {
            faults += frame->self[METRIC_FAULTS];
            allocated += frame->self[METRIC_ALLOCATED];
        }
    VEC_EACH (process, profile->processes)
        peaks += process->program == program ? (double)process->peak_bytes : 0;
    /* A huge page is one fault too. */
    return faults * PAGE_BYTES > 2 * peaks ||
           (allocated > 4 * peaks && 2 * faults * PAGE_BYTES < peaks);
}

/* Names the line in a program that allocated most, in a sentence after a space; or gives "". */
static const char *allocator_note(struct profile *profile, uint32_t program)
{
    AUTO_FREE bool *in_program = allocate(profile->functions.count, sizeof *in_program);
    VEC_EACH (frame, profile->frames)
        in_program[frame->function] |= frame->program == program;
    const struct allocation *most = NULL;
    VEC_EACH (allocation, profile->allocations)
        if (in_program[allocation->function] &&
            (most == NULL || allocation->sum[METRIC_ALLOCATED] > most->sum[METRIC_ALLOCATED]))
            most = allocation;
    return most == NULL ? ""
                        : intern_format(&profile->strings, " %s allocates most.",
                                        place_name(profile, most->function, most->line));
}

void find_page_faults(struct profile *profile)
{
    AUTO_TALLY saving = {0};
    AUTO_TALLY places = {0};
    AUTO_TALLY programs = {0};
    double faults = 0;
    VEC_EACH (frame, profile->frames) {
        double time = fault_seconds(profile, frame);
        if (time > 0) {
            uint32_t above = users_frame(profile, VEC_INDEX(profile->frames, frame));
            const struct frame *user = above == NONE ? frame : &profile->frames.items[above];
            tally_add(&places, user->function, user->line, time);
            tally_add(&programs, 0, frame->program, time);
            faults += frame->self[METRIC_FAULTS];
        }
        time += mapping_seconds(profile, frame);
        if (time > 0)
            tally_add(&saving, SAVED_IN_FRAME, VEC_INDEX(profile->frames, frame), time);
    }
    double time = tally_total(&saving);
    if (!stands_out(profile, time, FAULT_SHARE) || 3 * tally_total(&places) < time)
        return;
    struct sum most = tally_greatest(&places, NONE);
    uint32_t program = tally_greatest(&programs, 0).item;
    bool again = faults_again(profile, program);
    const char *variables = again ? "MALLOC_MMAP_MAX_=0 MALLOC_TRIM_THRESHOLD_=17179869184"
                                  : "GLIBC_TUNABLES=glibc.malloc.hugetlb=1";
    const char *advice = !again ? "Most pages are touched for the first time: use smaller arrays, "
                                  "or, from glibc 2.35, huge pages with"
                         : is_installed(profile, program)
                             ? "It frees memory and takes it again: make malloc keep it, with"
                             : "It frees memory and takes it again: allocate once, outside the "
                               "loop, or make malloc keep it, with";
    struct finding *finding =
        add_finding(profile, "page-faults", most.group, &saving,
                    "%.0f%% of the CPU time is the kernel's, handing out memory in %.0f page "
                    "faults, most of it in %s.%s %s %s.",
                    cpu_percent(profile, time), faults, place_name(profile, most.group, most.item),
                    allocator_note(profile, program), advice, variables);
    offer_variables(profile, finding, variables);
}
