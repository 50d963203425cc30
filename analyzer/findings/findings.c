#include "findings/findings.h"

#include "findings/kinds.h"

#include <stdarg.h>
#include <string.h>

/* Less is not evidence. */
enum { LEAST_SAMPLES = 20 };

/* Of the elapsed time. */
#define LITTLE_GAIN_SHARE 0.01

struct finding *add_finding(struct profile *profile, const char *kind, uint32_t function,
                            const struct tally *saving, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = intern_vformat(&profile->strings, format, arguments);
    va_end(arguments);
    double gain = saving ? elapsed_gain(profile, saving) : 0;
    if (saving && gain >= LITTLE_GAIN_SHARE * profile->elapsed_seconds)
        message =
            intern_format(&profile->strings, "%s It could save up to %.2f s of the %.2f s elapsed.",
                          message, gain, profile->elapsed_seconds);
    else if (saving)
        message = intern_format(
            &profile->strings,
            "%s It would save little of the elapsed time, which other work sets.", message);
    struct finding *finding = VEC_PUSH(profile->findings);
    *finding = (struct finding){kind, message, function, gain, NULL};
    return finding;
}

bool stands_out(const struct profile *profile, double time, double share)
{
    return time > 0 && time >= share * profile->sum[METRIC_CPU] &&
           time >= LEAST_SAMPLES * profile->sample_seconds;
}

double cpu_percent(const struct profile *profile, double time)
{
    return 100 * time / profile->sum[METRIC_CPU];
}

static int by_gain(const void *left, const void *right)
{
    const struct finding *one = left;
    const struct finding *other = right;
    int order = COMPARE(other->gain_seconds, one->gain_seconds);
    order = order ? order : COMPARE(one->function == NONE, other->function == NONE);
    return order ? order : strcmp(one->message, other->message);
}

void add_findings(struct profile *profile)
{
    static void (*const kinds[])(struct profile *) = {
        find_unoptimised,
        find_not_vectorised,
        find_double_promotion,
        find_untuned,
        find_denormals,
        find_memory_bound,
        find_false_sharing,
        find_page_faults,
        find_libm,
        find_complex_arithmetic,
        find_reference_blas,
        find_ffts,
        find_io_bound,
        find_formatted_io,
        find_serial,
        find_omp_imbalance,
        find_idle_threads,
        find_mpi_imbalance,
        find_device_waste,
        find_short_processes,
        find_large_intermediates,
        find_pipe_bottleneck, /* it reads those before it */
        find_tiny_calls,
        find_few_samples,
        find_no_lines,
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        kinds[i](profile);
    VEC_SORT(profile->findings, by_gain);
}
