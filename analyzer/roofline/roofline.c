#include "roofline/roofline.h"

#include "roofline/ceilings.h"

#include <math.h>

#define MAX_FILE_BYTES ((size_t)16 << 20)
/* No real figure is near it, and sums of such stay finite and fit an integer. */
#define MAX_FIGURE 1e18

static bool is_figure(double value)
{
    return value >= 0 && value < MAX_FIGURE;
}

/* The recorded build may lack the debug information that names an inlined function. */
static uint32_t function_named(struct profile *profile, struct function wanted)
{
    uint32_t found = NONE;
    VEC_EACH (function, profile->functions)
        if (function->name == wanted.name && function->module == wanted.module &&
            (found == NONE || function->file == wanted.file))
            found = VEC_INDEX(profile->functions, function);
    if (found != NONE)
        return found;
    *VEC_PUSH(profile->functions) = wanted;
    return profile->functions.count - 1;
}

/* Each build measures ceilings anew. Loops on alike threads and caches share the first read. */
static uint32_t ceilings_index(struct roofline *roofline, const struct ceilings *ceilings)
{
    VEC_EACH (held, roofline->ceilings)
        if (held->threads == ceilings->threads && held->widths == ceilings->widths &&
            held->level_count == ceilings->level_count &&
            held->levels[held->level_count - 2].bytes ==
                ceilings->levels[held->level_count - 2].bytes)
            return VEC_INDEX(roofline->ceilings, held);
    *VEC_PUSH(roofline->ceilings) = *ceilings;
    return roofline->ceilings.count - 1;
}

/* How many levels its data comes through. A loop on small arrays and on large ones has two rows. */
static int reach(const struct kernel *kernel)
{
    int levels = kernel->has_traffic;
    while (levels > 0 && levels < MOST_LEVELS && kernel->traffic[levels] > 0)
        levels++;
    return levels;
}

static void add_kernel(struct roofline *roofline, const struct kernel *kernel)
{
    VEC_EACH (held, roofline->kernels) {
        if (held->function != kernel->function || held->file != kernel->file ||
            held->line != kernel->line || held->ceilings != kernel->ceilings ||
            reach(held) != reach(kernel))
            continue;
        held->seconds += kernel->seconds;
        held->samples += kernel->samples;
        held->flops += kernel->flops;
        held->bytes += kernel->bytes;
        held->accesses += kernel->accesses;
        for (int i = 0; i < WIDTHS; i++)
            held->operations[i] += kernel->operations[i];
        for (int i = 0; i < MOST_LEVELS; i++)
            held->traffic[i] += kernel->traffic[i];
        return;
    }
    *VEC_PUSH(roofline->kernels) = *kernel;
}

static bool read_figures(json_t *list, double *values, size_t count)
{
    bool ok = json_array_size(list) == count;
    for (size_t i = 0; ok && i < count; i++) {
        values[i] = json_number_value(json_array_get(list, i));
        ok = json_is_number(json_array_get(list, i)) && is_figure(values[i]);
    }
    return ok;
}

static bool read_kernel(struct profile *profile, json_t *row)
{
    struct kernel kernel = {0};
    struct ceilings ceilings;
    const char *name = NULL;
    const char *module = NULL;
    json_t *traffic = json_object_get(row, "traffic");
    kernel.has_traffic = json_is_array(traffic);
    if (json_unpack(row, "{s:s, s:s, s:i, s:F, s:F, s:F, s:F}", "function", &name, "module",
                    &module, "line", &kernel.line, "seconds", &kernel.seconds, "flops",
                    &kernel.flops, "bytes", &kernel.bytes, "accesses", &kernel.accesses) != 0 ||
        !is_figure(kernel.seconds) || kernel.seconds < 1e-9 || !is_figure(kernel.flops) ||
        !is_figure(kernel.bytes) || !is_figure(kernel.accesses) ||
        !ceilings_from_json(json_object_get(row, "ceilings"), &profile->strings, &ceilings) ||
        !read_figures(json_object_get(row, "operations"), kernel.operations, WIDTHS) ||
        (kernel.has_traffic &&
         !read_figures(traffic, kernel.traffic + 1, ceilings.level_count - 1)))
        return false;
    kernel.samples = json_number_value(json_object_get(row, "samples"));
    const char *file = json_string_value(json_object_get(row, "file"));
    kernel.file = file ? intern(&profile->strings, file) : NULL;
    kernel.function =
        function_named(profile, (struct function){.name = intern(&profile->strings, name),
                                                  .module = intern(&profile->strings, module),
                                                  .file = kernel.file});
    kernel.ceilings = ceilings_index(&profile->roofline, &ceilings);
    add_kernel(&profile->roofline, &kernel);
    return true;
}

/* `index` finds a part by its name and reason. Each Flow of a survey may have one. */
static void add_uncounted(struct profile *profile, struct map *index, struct uncounted part)
{
    part.name = intern(&profile->strings, part.name);
    part.reason = intern(&profile->strings, part.reason);
    uint32_t *slot = map_slot(index, (uintptr_t)part.name, (uintptr_t)part.reason);
    if (*slot == NONE) {
        *slot = profile->roofline.uncounted.count;
        *VEC_PUSH(profile->roofline.uncounted) = part;
    } else {
        profile->roofline.uncounted.items[*slot].seconds += part.seconds;
    }
}

static bool read_document(struct profile *profile, struct map *parts, json_t *document,
                          const char *only_flow)
{
    int format = 0;
    const char *flow = NULL;
    const char *failure = NULL;
    double cpu_seconds = 0;
    if (json_unpack(document, "{s:i, s:s, s?s, s?F}", "format", &format, "flow", &flow, "failure",
                    &failure, "cpu_seconds", &cpu_seconds) != 0 ||
        format != 1 || !is_figure(cpu_seconds))
        return false;
    if (only_flow && strcmp(flow, only_flow) != 0)
        return true;
    profile->roofline.measured = true;
    profile->roofline.cpu_seconds += cpu_seconds;
    if (failure)
        add_uncounted(profile, parts, (struct uncounted){flow, failure, -1});
    size_t index = 0;
    json_t *row = NULL;
    json_t *rows = json_object_get(document, "kernels");
    json_array_foreach (rows, index, row)
        if (!read_kernel(profile, row))
            return false;
    rows = json_object_get(document, "uncounted");
    json_array_foreach (rows, index, row) {
        struct uncounted part = {0};
        if (json_unpack(row, "{s:s, s:s, s:F}", "name", &part.name, "reason", &part.reason,
                        "seconds", &part.seconds) != 0 ||
            !is_figure(part.seconds))
            return false;
        add_uncounted(profile, parts, part);
    }
    return true;
}

static int longer_kernel(const void *left, const void *right)
{
    return COMPARE(((const struct kernel *)right)->seconds, ((const struct kernel *)left)->seconds);
}

static int longer_part(const void *left, const void *right)
{
    const struct uncounted *a = left;
    const struct uncounted *b = right;
    int order = COMPARE(fmax(b->seconds, -1), fmax(a->seconds, -1));
    order = order ? order : strcmp(a->reason, b->reason);
    return order ? order : strcmp(a->name, b->name);
}

void add_roofline(struct profile *profile, const struct recording *recording,
                  const struct selection *selection)
{
    if (recording->rooflines.count > 0 && (divides_runs(selection) || selection->by_time)) {
        profile_warn(profile, "the roofline is left out: of the filters, only --flow divides it");
        return;
    }
    struct map parts = {0};
    VEC_EACH (path, recording->rooflines) {
        struct error error;
        json_t *document = json_read(*path, MAX_FILE_BYTES, &error);
        if (!document || !read_document(profile, &parts, document, selection->flow))
            profile_warn(profile, "%s is damaged; delete it, and run with roofline=1 again", *path);
        json_decref(document);
    }
    map_deinit(&parts);
    struct roofline *roofline = &profile->roofline;
    VEC_EACH (kernel, roofline->kernels)
        judge_kernel(kernel, &roofline->ceilings.items[kernel->ceilings]);
    VEC_SORT(roofline->kernels, longer_kernel);
    VEC_SORT(roofline->uncounted, longer_part);
}
