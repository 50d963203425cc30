/* The roofline's part of the JSON report. */
#include "report/export/json.h"
#include "roofline/ceilings.h"

static void emit_count(struct json_writer *json, const char *key, bool known, double count)
{
    if (known && count < (double)INT64_MAX)
        emit_whole(json, key, (int64_t)count);
    else
        EMIT_IF(json, key, known, count);
}

static void emit_kernel(struct json_writer *json, const struct roofline *roofline,
                        const struct kernel *kernel)
{
    const struct ceilings *ceilings = &roofline->ceilings.items[kernel->ceilings];
    double elapsed = kernel->seconds / ceilings->threads;
    EMIT_FIELD(json, kernel, function);
    EMIT_FIELD(json, kernel, file);
    EMIT_IF(json, "line", kernel->line > 0, kernel->line);
    emit_count(json, "flops", true, kernel->flops);
    emit_count(json, "bytes", true, kernel->bytes);
    EMIT_FIELD(json, kernel, seconds);
    EMIT_FIELD(json, kernel, bound);
    EMIT_IF(json, "of_limit", kernel->bound, kernel->of_limit);
    EMIT_IF(json, "limit", kernel->bound, kernel->limit);
    EMIT_FIELD(json, ceilings, threads);
    EMIT_IF(json, "flops_per_second", kernel_is_timed(kernel), kernel->flops / elapsed);
    EMIT_IF(json, "bytes_per_second", kernel_is_timed(kernel), kernel->bytes / elapsed);
    EMIT(json, "vector_bytes", kernel_vector_bytes(kernel));
    emit_count(json, "memory_bytes", kernel->has_traffic,
               kernel->traffic[ceilings->level_count - 1]);
}

static void emit_uncounted(struct json_writer *json, const struct uncounted *part)
{
    EMIT_FIELD(json, part, name);
    EMIT_FIELD(json, part, reason);
    EMIT_IF(json, "seconds", part->seconds >= 0, part->seconds);
}

void emit_roofline(struct json_writer *json, const struct roofline *roofline)
{
    if (!roofline->measured)
        return;
    EMIT_OBJECTS(json, "kernels", roofline->kernels, emit_kernel(json, roofline, item));
    emit_open(json, "roofline", '{');
    EMIT_FIELD(json, roofline, cpu_seconds);
    EMIT_VALUES(json, "ceilings", roofline->ceilings, ceilings_json(item));
    EMIT_OBJECTS(json, "uncounted", roofline->uncounted, emit_uncounted(json, item));
    emit_close(json, '}');
}
