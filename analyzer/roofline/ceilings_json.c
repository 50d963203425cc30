#include "roofline/ceilings.h"

json_t *ceilings_json(const struct ceilings *ceilings)
{
    json_t *arithmetic = json_array();
    for (uint32_t i = 0; i < ceilings->widths; i++)
        json_array_append_new(arithmetic,
                              json_pack("{s:i, s:f, s:f}", "vector_bytes", width_bytes(i),
                                        "operations_per_second", ceilings->operations_per_second[i],
                                        "flops_per_second", ceilings->flops_per_second[i]));
    json_t *levels = json_array();
    for (const struct level *level = ceilings->levels;
         level < ceilings->levels + ceilings->level_count; level++)
        json_array_append_new(levels,
                              json_pack("{s:o, s:f, s:f}", "name", json_text(level->name), "bytes",
                                        level->bytes, "bytes_per_second", level->bytes_per_second));
    return json_pack("{s:i, s:f, s:o, s:o}", "threads", ceilings->threads, "accesses_per_second",
                     ceilings->accesses_per_second, "arithmetic", arithmetic, "levels", levels);
}

bool ceilings_from_json(json_t *object, struct strings *pool, struct ceilings *ceilings)
{
    int threads = 0;
    double accesses = 0;
    json_t *arithmetic = NULL;
    json_t *levels = NULL;
    if (json_unpack(object, "{s:i, s:F, s:o, s:o}", "threads", &threads, "accesses_per_second",
                    &accesses, "arithmetic", &arithmetic, "levels", &levels) != 0)
        return false;
    size_t widths = json_array_size(arithmetic);
    size_t count = json_array_size(levels);
    if (threads < 1 || accesses < 1 || widths < 2 || widths > WIDTHS || count < 2 ||
        count > MOST_LEVELS)
        return false;
    *ceilings = (struct ceilings){.threads = (uint32_t)threads,
                                  .widths = (uint32_t)widths,
                                  .accesses_per_second = accesses,
                                  .level_count = (uint32_t)count};
    for (size_t i = 0; i < widths; i++)
        if (json_unpack(json_array_get(arithmetic, i), "{s:F, s:F}", "operations_per_second",
                        &ceilings->operations_per_second[i], "flops_per_second",
                        &ceilings->flops_per_second[i]) != 0 ||
            ceilings->operations_per_second[i] < 1 || ceilings->flops_per_second[i] < 1)
            return false;
    for (size_t i = 0; i < count; i++) {
        struct level *level = &ceilings->levels[i];
        if (json_unpack(json_array_get(levels, i), "{s:s, s:F, s:F}", "name", &level->name, "bytes",
                        &level->bytes, "bytes_per_second", &level->bytes_per_second) != 0 ||
            level->bytes_per_second < 1)
            return false;
        level->name = intern(pool, level->name);
    }
    return true;
}
