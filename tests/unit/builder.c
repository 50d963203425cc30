#include "builder.h"

#include <assert.h>
#include <math.h>
#include <string.h>

/* A function has one instruction for each line, at its start plus the line's number. */
enum { MAX_MODULES = 8, FUNCTION_BYTES = 1000 };

void builder_init(struct builder *builder)
{
    *builder = (struct builder){
        .recording = {.pool = &builder->profile.strings, .with_times = true},
        .store = {.modules = allocate(MAX_MODULES, sizeof(struct names)),
                  .neighbours = allocate(MAX_MODULES, sizeof(module_list))},
    };
}

void builder_deinit(struct builder *builder)
{
    for (uint32_t i = 0; i < builder->store.count; i++)
        names_deinit(&builder->store.modules[i]);
    free(builder->store.modules);
    free(builder->store.neighbours);
    recording_deinit(&builder->recording);
    profile_deinit(&builder->profile);
}

static uint64_t nanoseconds(double time)
{
    return (uint64_t)llround(time * 1e9);
}

/* Gives a module's index, and adds it to the recording and the image where it is new. */
static uint32_t load_module(struct builder *builder, struct image *image, const char *name,
                            bool library)
{
    struct recording *recording = &builder->recording;
    const char *path = intern_format(recording->pool, "/project/%s", name);
    name = intern(recording->pool, name);
    uint32_t index = 0;
    while (index < recording->modules.count && recording->modules.items[index].name != name)
        index++;
    if (index == recording->modules.count) {
        assert(index < MAX_MODULES);
        struct module module = {.key = name, .name = name, .program = !library};
        *VEC_PUSH(module.paths) = path;
        *VEC_PUSH(recording->modules) = module;
        builder->store.modules[builder->store.count++] =
            (struct names){.pool = recording->pool, .library = library};
    }
    VEC_EACH (loaded, image->modules)
        if (loaded->module == index)
            return index;
    *VEC_PUSH(image->modules) = (struct loaded){index, path};
    return index;
}

void builder_add_process(struct builder *builder, struct process_spec spec)
{
    struct strings *pool = builder->recording.pool;
    struct image image = {
        .file = {intern(pool, "."), NULL, intern_format(pool, "%u" SFP_SUFFIX, spec.pid)},
        .header = {.pid = spec.pid,
                   .rank = spec.has_rank ? spec.rank : -1,
                   .state = SFP_EXITED,
                   .start_ns = nanoseconds(spec.start),
                   .wall_ns = nanoseconds(spec.wall),
                   .cpu_ns = nanoseconds(spec.cpu)},
        .host = intern(pool, "host"),
        .program = intern_format(pool, "/project/%s", spec.program),
        .job = spec.has_rank ? intern(pool, "job") : NULL,
        .timed = true,
    };
    tables_clear(&builder->recording.tables);
    *VEC_PUSH(image.arguments) = image.program;
    for (uint32_t i = 0; i <= spec.threads; i++)
        *VEC_PUSH(image.threads) = (struct sfp_thread){.tid = spec.pid + i, .threads = 1};
    load_module(builder, &image, spec.program, false);
    *VEC_PUSH(builder->recording.images) = image;
}

/* Gives the address of a function's line, and names it. */
static uint64_t add_site(struct names *names, const char *function, uint32_t line)
{
    assert(line < FUNCTION_BYTES);
    const struct routine *known = names_exported(names, function);
    uint64_t start = known ? known->start : (uint64_t)FUNCTION_BYTES * (names->routines.count + 1);
    uint32_t routine = names_add_routine(names, (struct routine){.start = start, .name = function});
    const char *file = names->library ? NULL : intern(names->pool, "/project/source.c");
    struct location location = {.function = function, .declared_file = file, .file = file};
    struct site site = {.address = start, .routine = routine, .location_count = 1};
    names_add_site(names, site, &location);
    location.line = line;
    site.address += line;
    names_add_site(names, site, &location);
    return site.address;
}

static struct address address_of(struct builder *builder, struct image *image, char *frame)
{
    bool library = strchr(frame, '!') != NULL;
    const char *name = library ? strsep(&frame, "!") : base_name(image->program);
    uint32_t module = load_module(builder, image, name, library);
    const char *function = intern(builder->recording.pool, strsep(&frame, ":"));
    uint32_t line = frame ? (uint32_t)strtoul(frame, NULL, 10) : 0;
    return (struct address){module, add_site(&builder->store.modules[module], function, line)};
}

void builder_add_sample(struct builder *builder, struct sample_spec spec)
{
    struct image *image = &builder->recording.images.items[builder->recording.images.count - 1];
    char *stack = format_text("%s", spec.stack);
    uint32_t node = NONE;
    for (char *rest = stack; rest;) {
        struct address address = address_of(builder, image, strsep(&rest, " "));
        node = image_add_node(&builder->recording, image, node, address, spec.thread);
    }
    free(stack);
    if (spec.metric == METRIC_WAIT) {
        struct address mark = {NONE, SFP_MARK_WAIT_SLEEP + spec.wait};
        node = image_add_node(&builder->recording, image, node, mark, spec.thread);
    }
    *VEC_PUSH(builder->recording.tables.samples) = (struct sample){
        .node = node,
        .metric = spec.metric,
        .value = spec.value,
        .start = (float)spec.start,
        .end = (float)spec.end,
        .count = spec.metric == METRIC_CPU,
    };
    image_set_tables(&builder->recording, image);
}

const struct profile *builder_assemble(struct builder *builder, struct selection selection)
{
    profile_assemble(&builder->profile, &builder->recording, &builder->store, &selection);
    return &builder->profile;
}

const struct function *function_in(const struct profile *profile, const char *module,
                                   const char *name)
{
    static const struct function absent;
    VEC_EACH (function, profile->functions)
        if (strcmp(function->module, module) == 0 && strcmp(function->name, name) == 0)
            return function;
    return &absent;
}
