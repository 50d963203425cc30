#include "findings/findings.h"

#include "findings/kinds.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Less is not evidence. */
enum { LEAST_SAMPLES = 20 };

void add_finding(struct profile *profile, const char *kind, uint32_t function, double gain_seconds,
                 const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = intern_vformat(&profile->strings, format, arguments);
    va_end(arguments);
    *VEC_PUSH(profile->findings) = (struct finding){kind, message, function, gain_seconds};
}

bool stands_out(const struct profile *profile, double time, double share)
{
    return time > 0 && time >= share * profile->cpu_seconds &&
           time >= LEAST_SAMPLES * profile->sample_seconds;
}

double cpu_percent(const struct profile *profile, double time)
{
    return 100 * time / profile->cpu_seconds;
}

const char *place_name(struct profile *profile, uint32_t function, uint32_t line)
{
    const struct function *row = &profile->functions.items[function];
    if (line == NONE)
        return intern_format(&profile->strings, "%s (%s)", row->name,
                             row->file ? base_name(row->file) : row->module);
    const struct line *source = &profile->lines.items[line];
    return intern_format(&profile->strings, "%s (%s:%u)", row->name, base_name(source->file),
                         source->line);
}

static int by_gain(const void *left, const void *right)
{
    const struct finding *one = left;
    const struct finding *other = right;
    int order = COMPARE(other->gain_seconds, one->gain_seconds);
    return order ? order : strcmp(one->message, other->message);
}

void add_findings(struct profile *profile)
{
    static void (*const kinds[])(struct profile *) = {
        find_unoptimised,   find_not_vectorised,  find_denormals,     find_libm,
        find_io_bound,      find_serial,          find_omp_imbalance, find_omp_spin,
        find_mpi_imbalance, find_pipe_bottleneck, find_tiny_calls,    find_few_samples,
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        kinds[i](profile);
    VEC_SORT(profile->findings, by_gain);
}
