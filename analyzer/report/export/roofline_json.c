/* The roofline's part of the JSON report. */
#include "report/export/json.h"
#include "roofline/ceilings.h"

static json_t *count_json(double count)
{
    return count < (double)INT64_MAX ? json_integer((json_int_t)count) : json_real(count);
}

static json_t *rate_json(const struct kernel *kernel, double rate)
{
    return kernel_is_timed(kernel) ? json_real(rate) : json_null();
}

static json_t *kernel_json(const struct roofline *roofline, const struct kernel *kernel)
{
    const struct ceilings *ceilings = &roofline->ceilings.items[kernel->ceilings];
    double elapsed = kernel->seconds / ceilings->threads;
    return json_pack("{s:i, s:o, s:o, s:o, s:o, s:f, s:o, s:o, s:o, s:i, s:o, s:o, s:i, s:o}",
                     "function", kernel->function, "file", json_text(kernel->file), "line",
                     kernel->line ? json_integer(kernel->line) : json_null(), "flops",
                     count_json(kernel->flops), "bytes", count_json(kernel->bytes), "seconds",
                     kernel->seconds, "bound", json_text(kernel->bound), "of_limit",
                     kernel->bound ? json_real(kernel->of_limit) : json_null(), "limit",
                     json_text(kernel->bound ? kernel->limit : NULL), "threads", ceilings->threads,
                     "flops_per_second", rate_json(kernel, kernel->flops / elapsed),
                     "bytes_per_second", rate_json(kernel, kernel->bytes / elapsed), "vector_bytes",
                     kernel_vector_bytes(kernel), "memory_bytes",
                     kernel->has_traffic ? count_json(kernel->traffic[ceilings->level_count - 1])
                                         : json_null());
}

void add_roofline_json(json_t *document, const struct roofline *roofline)
{
    if (!roofline->measured)
        return;
    json_t *kernels = json_array();
    VEC_EACH (kernel, roofline->kernels)
        json_array_append_new(kernels, kernel_json(roofline, kernel));
    json_t *ceilings = json_array();
    VEC_EACH (each, roofline->ceilings)
        json_array_append_new(ceilings, ceilings_json(each));
    json_t *uncounted = json_array();
    VEC_EACH (part, roofline->uncounted)
        json_array_append_new(
            uncounted, json_pack("{s:o, s:o, s:o}", "name", json_text(part->name), "reason",
                                 json_text(part->reason), "seconds",
                                 part->seconds < 0 ? json_null() : json_real(part->seconds)));
    json_object_set_new(document, "kernels", kernels);
    json_object_set_new(document, "roofline",
                        json_pack("{s:f, s:o, s:o}", "cpu_seconds", roofline->cpu_seconds,
                                  "ceilings", ceilings, "uncounted", uncounted));
}
