/* Work on CUDA devices, under the host's lines that asked for it. */
#include "assemble/devices.h"

#include "assemble/operations.h"
#include "base/clock.h"
#include "symbols/naming.h"

#include <math.h>

static const struct function *function_of(const struct profile *profile, uint32_t frame)
{
    return &profile->functions.items[profile->frames.items[frame].function];
}

/* nvcc links CUDA's runtime into the program, with no lines; so there it is known by name. */
static bool is_cuda(const struct function *function)
{
    static const char *const modules[] = {"libcuda.so", "libcudart.so", "libcudart-", NULL};
    static const char *const calls[] = {
        "cudaDevice", "cudaEvent",  "cudaFree",         "cudaGetDevice",
        "cudaGraph",  "cudaHost",   "cudaLaunch",       "cudaMalloc",
        "cudaMemcpy", "cudaMemset", "cudaStream",       "cudaSetDevice",
        "cudaThread", "__cuda",     "libcudart_static", NULL};
    return starts_with_any(function->module, modules) ||
           (!function->file && starts_with_any(function->name, calls));
}

static bool waits_for_device(const char *call)
{
    return strstr(call, "Synchronize") || strstr(call, "Query") ||
           (strstr(call, "Memcpy") && !strstr(call, "Async"));
}

/* The name of a template starts with its result. */
static const char *without_void(const char *name)
{
    return name + (starts_with(name, "void ") ? strlen("void ") : 0);
}

/* A name without its scopes, up to its template arguments or parameters. */
static const char *bare_name(const char *name, size_t *length)
{
    static const char anonymous[] = "(anonymous namespace)";
    for (name = without_void(name);; name += *length + strlen("::")) {
        *length = starts_with(name, anonymous) ? strlen(anonymous) : strcspn(name, ":<(");
        if (!starts_with(name + *length, "::"))
            return name;
    }
}

static bool share_bare_name(const char *one, const char *other)
{
    size_t length, other_length;
    one = bare_name(one, &length);
    other = bare_name(other, &other_length);
    return length == other_length && strncmp(one, other, length) == 0;
}

/* The templates of CUDA's headers, and what nvcc writes to pass a kernel its arguments. */
static bool is_launch_code(const struct function *function)
{
    static const char *const headers[] = {"/cuda_runtime", "/thrust/", "/cub/", "/include/crt/"};
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        if (function->file && strstr(function->file, headers[i]))
            return true;
    return strstr(function->name, "__device_stub") || starts_with(function->name, "cudaError cuda");
}

/* The innermost frame, from `frame` outwards, that the user wrote. nvcc also gives each kernel a
 * function of its name on the host. `kernel` may be NULL. */
static uint32_t find_asker(const struct profile *profile, uint32_t frame, const char *kernel)
{
    for (; frame != NONE; frame = profile->frames.items[frame].parent) {
        const struct function *function = function_of(profile, frame);
        if (function->role != ROLE_USER || is_cuda(function) || is_launch_code(function))
            continue;
        if (!kernel || !share_bare_name(function->name, kernel))
            break;
        kernel = NULL;
    }
    return frame;
}

bool folds_into_cuda(struct catalog *catalog, struct stack *stack, struct code_site code_site)
{
    struct profile *profile = catalog->profile;
    if (stack->frame == NONE || !is_cuda(function_of(profile, stack->frame)))
        return false;
    const char *module = catalog_module_name(catalog, code_site.module);
    bool is_ours = starts_with(module, "libcupti") || starts_with(module, "libsfprof-cuda");
    /* The user's code runs inside CUDA only as a callback. */
    if (!is_ours && !code_site.names->library &&
        code_site.names->locations.items[code_site.site->first_location].file)
        return false;
    const char *mark = is_ours ? MARK_PROFILER : NULL;
    if (!is_ours && stack->own == stack->frame &&
        waits_for_device(function_of(profile, stack->frame)->name))
        mark = MARK_DEVICE_WAIT;
    if (mark)
        stack->own =
            catalog_frame(catalog, stack->program, stack->frame, catalog_mark(catalog, mark), NONE);
    stack->leaf = stack->wrapped = (struct address){NONE, 0};
    stack->user = find_asker(profile, stack->frame, NULL);
    stack->outer_call = profile->frames.items[stack->frame].function;
    return true;
}

/* The outermost frame of CUDA's above `frame`, or else `frame`. */
static uint32_t find_entry(const struct profile *profile, uint32_t frame)
{
    for (uint32_t at = frame; at != NONE; at = profile->frames.items[at].parent)
        frame = is_cuda(function_of(profile, at)) ? at : frame;
    return frame;
}

/* The parts that one process has added so far. */
struct found {
    struct map devices;
    struct map origins; /* a number for each function and line */
    struct map work;
};

static uint32_t find_device(struct account *account, struct map *devices, uint32_t number)
{
    struct profile *profile = account->assembly->profile;
    uint32_t *slot = map_slot(devices, number, 0);
    if (*slot == NONE) {
        *slot = profile->devices.count;
        *VEC_PUSH(profile->devices) = (struct device){
            .name = intern_format(&profile->strings, "device %u", number),
            .process = VEC_INDEX(profile->processes, account->process),
        };
    }
    return *slot;
}

static void add_work_of(struct account *account, struct found *found,
                        const struct device_record *record, uint32_t frame)
{
    struct profile *profile = account->assembly->profile;
    uint32_t index = find_device(account, &found->devices, record->device);
    struct device *device = &profile->devices.items[index];
    bool is_copy = record->kind == SFP_DEVICE_COPY;
    const char *name =
        is_copy ? record->series.name : demangle(&profile->strings, record->series.name);
    name = intern(&profile->strings, without_void(name));
    struct operation_sum operation = operation_at(
        profile, name, find_asker(profile, find_entry(profile, frame), is_copy ? NULL : name));
    uint32_t *origin = map_slot(&found->origins, operation.function, operation.line);
    *origin = *origin == NONE ? (uint32_t)found->origins.count : *origin;
    uint32_t *slot = map_slot(&found->work, (uintptr_t)name, pair(index, *origin));
    if (*slot == NONE) {
        *slot = device->work.count;
        *VEC_PUSH(device->work) = (struct device_work){operation, is_copy, 0};
    }
    operation_add(&device->work.items[*slot].operation, account->image, &record->series);
    device->work.items[*slot].bytes += record->bytes;
}

static void add_summary(struct device *device, const struct device_record *record)
{
    const struct sfp_operations *sum = &record->series.sum;
    device->timed = !record->inexact && !record->series.divided;
    device->busy_seconds = seconds(sum->ns);
    device->idle_seconds = fmax(seconds(sum->last_ns) - seconds(sum->first_ns + sum->ns), 0);
}

void add_devices(struct account *account)
{
    struct profile *profile = account->assembly->profile;
    const struct operations *operations = &account->image->operations;
    if (operations->device_records.count == 0)
        return;
    uint32_t first = profile->devices.count;
    struct found found = {0};
    bool lossy = false;
    VEC_EACH (record, operations->device_records) {
        uint32_t node = record->series.node;
        if (record->kind == SFP_DEVICE_KERNEL || record->kind == SFP_DEVICE_COPY)
            add_work_of(account, &found, record,
                        node == NONE ? NONE : stack_at(account, node)->frame);
        if (record->kind == SFP_DEVICE_GAP && record->series.sum.count > 0) {
            profile_warn(profile, "%s: %s", base_name(account->image->program),
                         record->series.name);
            lossy = true;
        }
    }
    VEC_EACH (record, operations->device_records) {
        uint32_t index = map_get(&found.devices, record->device, 0);
        if (index != NONE && record->kind == SFP_DEVICE_NAME)
            profile->devices.items[index].name = record->series.name;
        if (index != NONE && record->kind == SFP_DEVICE_SUMMARY)
            add_summary(&profile->devices.items[index], record);
    }
    for (uint32_t i = first; i < profile->devices.count; i++) {
        profile->devices.items[i].timed &= !lossy;
        VEC_EACH (work, profile->devices.items[i].work)
            work->operation.lossy |= lossy;
    }
    map_deinit(&found.devices);
    map_deinit(&found.origins);
    map_deinit(&found.work);
}
