#include "assemble/stacks.h"

#include "assemble/devices.h"
#include "assemble/tails.h"
#include "model/libraries.h"
#include "model/library_calls.h"
#include "names/python.h"

#include <string.h>

void stacks_init(struct stacks *stacks, struct catalog *catalog)
{
    uint32_t count = catalog->recording->branches.count;
    *stacks = (struct stacks){.catalog = catalog,
                              .all = allocate(count, sizeof *stacks->all),
                              .known = allocate(count, sizeof *stacks->known)};
}

void stacks_deinit(struct stacks *stacks)
{
    free(stacks->all);
    free(stacks->known);
    map_deinit(&stacks->regions);
}

bool is_startup(const struct catalog *catalog, struct code_site code_site)
{
    static const char *const names[] = {"__libc_start_", "start_thread", "clone", "__clone", NULL};
    const char *name = code_site.routine->name;
    if (!is_glibc(catalog_module_name(catalog, code_site.module)))
        return name && strcmp(name, "_start") == 0;
    return name && starts_with_any(name, names);
}

/* The same for stripped code, which is known only by its place at the bottom of a stack. */
static bool begins_stack(const struct catalog *catalog, const struct stack *stack,
                         struct code_site code_site)
{
    if (code_site.routine->name)
        return is_startup(catalog, code_site);
    const struct module *module = &catalog->recording->modules.items[code_site.module];
    return module->program ? stack->own == NONE : is_glibc(module->name);
}

static void push(struct catalog *catalog, struct stack *stack, uint32_t function, uint32_t line)
{
    stack->own = stack->frame =
        catalog_frame(catalog, stack->program, stack->frame, function, line);
    enum role role = catalog->profile->functions.items[function].role;
    if (role == ROLE_USER) {
        stack->user = stack->frame;
        stack->outer_call = NONE;
    } else if (role == ROLE_LIBRARY && stack->outer_call == NONE) {
        stack->outer_call = function;
    }
}

static void push_locations(struct catalog *catalog, struct stack *stack, struct code_site code_site)
{
    for (uint32_t depth = 0; depth < code_site.site->location_count; depth++)
        push(catalog, stack, catalog_function(catalog, code_site, depth),
             catalog_line(catalog, code_site, depth));
}

/* Gives the stack's own time to a function that its callees do not go under. */
static void own_as(struct catalog *catalog, struct stack *stack, uint32_t function)
{
    stack->own = catalog_frame(catalog, stack->program, stack->frame, function, NONE);
}

/* Adds the functions that left between a call and its callee. Gives the last one's jump. */
static struct code_site push_tails(struct catalog *catalog, struct stack *stack,
                                   struct code_site call, struct code_site callee,
                                   struct tails *tails)
{
    find_tails(catalog, call, callee, tails);
    for (uint32_t i = 0; i < tails->count; i++) {
        call = tails->left[i].code_site;
        if (tails->left[i].exact)
            push_locations(catalog, stack, call);
        else
            push(catalog, stack, catalog_function(catalog, call, 0), NONE);
    }
    return call;
}

/* The same for a call that a wrapper passed on, or that went into OpenMP. */
static void put_back_callers(struct catalog *catalog, struct stack *stack, struct code_site callee)
{
    struct code_site call =
        catalog_code_site(catalog, stack->calling ? stack->leaf : stack->wrapped);
    struct tails tails;
    if (call.site)
        push_tails(catalog, stack, call, callee, &tails);
}

static void put_back(struct catalog *catalog, struct stack *stack, struct code_site callee)
{
    struct code_site call = catalog_code_site(catalog, stack->leaf);
    if (!stack->calling || call.site == NULL) {
        put_back_callers(catalog, stack, callee);
        return;
    }
    struct tails tails;
    call = push_tails(catalog, stack, call, callee, &tails);
    if (stack->frame != NONE && callee.names->library && call.site->code.widens_float)
        catalog->profile->frames.items[stack->frame].widens_float = true;
    if (tails.import)
        push(catalog, stack, catalog_import(catalog, callee.module, tails.import), NONE);
}

/* A region goes by its function and line; with no line, by `address`. */
static uint32_t find_region(struct stacks *stacks, uint32_t function, uint32_t line,
                            uint64_t address)
{
    struct profile *profile = stacks->catalog->profile;
    uint32_t *slot = map_slot(&stacks->regions, pair(function, line), line == NONE ? address : 0);
    if (*slot == NONE) {
        *slot = profile->regions.count;
        struct region *region = VEC_PUSH(profile->regions);
        region->function = function;
        region->file = line == NONE ? NULL : profile->lines.items[line].file;
        region->line = line == NONE ? 0 : profile->lines.items[line].line;
    }
    return *slot;
}

/* A body that ends in a call jumps to it and is on no stack. Then the region is known only by the
 * line that opened it, under which the profiler's wrapper runs the body. */
static void enter_region(struct stacks *stacks, struct stack *stack, struct code_site code_site)
{
    struct catalog *catalog = stacks->catalog;
    if (code_site.routine->kind == SYMBOL_OPENMP) {
        struct code_site entry = catalog_code_site(
            catalog, (struct address){code_site.module, code_site.routine->start});
        stack->region = find_region(stacks, catalog_function(catalog, entry, 0),
                                    catalog_line(catalog, entry, 0), code_site.routine->start);
    } else if (stack->zone == ZONE_OPENMP && stack->leaf.module == NONE && stack->frame != NONE) {
        const struct frame *opener = &catalog->profile->frames.items[stack->frame];
        stack->region = find_region(stacks, opener->function, opener->line, 0);
    }
}

/* The name under which the caller knows the library function that it called. */
static const char *called_name(const struct catalog *catalog, const struct stack *stack,
                               struct code_site callee)
{
    const struct site *call = stack->calling ? catalog_code_site(catalog, stack->leaf).site : NULL;
    return callee.routine->local && call && call->target.import ? call->target.import
                                                                : callee.routine->name;
}

static void enter_openmp(struct catalog *catalog, struct stack *stack, struct code_site code_site)
{
    const char *name = called_name(catalog, stack, code_site);
    bool from_loader =
        stack->leaf.module != NONE && is_loader(catalog_module_name(catalog, stack->leaf.module));
    put_back_callers(catalog, stack, code_site);
    stack->zone = ZONE_OPENMP;
    stack->waiting = !from_loader && waits_in_openmp(name);
    if (stack->waiting)
        own_as(catalog, stack, catalog_mark(catalog, MARK_OPENMP_WAIT));
    else
        own_as(catalog, stack,
               name ? catalog_import(catalog, code_site.module, name)
                    : catalog_function(catalog, code_site, 0));
}

static void enter_mpi(struct catalog *catalog, struct stack *stack, struct code_site code_site)
{
    const char *name = called_name(catalog, stack, code_site);
    put_back(catalog, stack, code_site);
    if (stack->outer_call == NONE || !code_site.routine->local)
        push_locations(catalog, stack, code_site);
    stack->zone = ZONE_MPI;
    stack->waiting = waits_in_mpi(name);
    if (stack->waiting)
        own_as(catalog, stack, catalog_mark(catalog, MARK_MPI_WAIT));
}

/* Whether a function called inside OpenMP or MPI is part of it, and has no row of its own. */
static bool stays_in_zone(const struct catalog *catalog, const struct stack *stack,
                          struct code_site code_site)
{
    const char *module = catalog_module_name(catalog, code_site.module);
    /* An MPI library's plug-ins and transports may have debug information. The user's code runs
     * inside a call only as a callback, and is then counted, or the program's, or the caller's. */
    if (stack->zone == ZONE_MPI)
        return code_site.names->library ||
               !(code_site.routine->hooked || code_site.module == stack->outside.module ||
                 catalog->recording->modules.items[code_site.module].program);
    return is_openmp_runtime(module) ||
           (is_glibc(module) &&
            (!is_openmp_runtime(catalog_module_name(catalog, stack->leaf.module)) ||
             serves_spinning(code_site.routine->name)));
}

/* An import that no Python code asked for is one of those with which the interpreter starts. */
static void enter_python(struct catalog *catalog, struct stack *stack, struct code_site code_site)
{
    uint32_t function = catalog_function(catalog, code_site, 0);
    if (!stack->in_python &&
        strcmp(catalog->profile->functions.items[function].name, PYTHON_IMPORT) == 0)
        push(catalog, stack, catalog_mark(catalog, MARK_PYTHON_START), NONE);
    stack->in_python = true;
    stack->zone = ZONE_PLAIN;
    stack->waiting = false;
    push_locations(catalog, stack, code_site);
}

static void enter_code(struct stacks *stacks, struct stack *stack, struct code_site code_site)
{
    struct catalog *catalog = stacks->catalog;
    const char *module = catalog_module_name(catalog, code_site.module);
    bool in_zone =
        (stack->zone == ZONE_OPENMP || stack->zone == ZONE_MPI) && stack->leaf.module != NONE;
    if (catalog->recording->modules.items[code_site.module].python) {
        enter_python(catalog, stack, code_site);
    } else if (in_zone && stays_in_zone(catalog, stack, code_site)) {
        if (stack->zone == ZONE_MPI && moves_data(code_site.routine->name)) {
            stack->waiting = false;
            stack->own = stack->frame;
        }
    } else if (stack->zone == ZONE_STARTUP && begins_stack(catalog, stack, code_site)) {
        own_as(catalog, stack, catalog_function(catalog, code_site, 0));
    } else if (is_openmp_runtime(module)) {
        enter_openmp(catalog, stack, code_site);
    } else if (is_mpi_library(module)) {
        enter_mpi(catalog, stack, code_site);
    } else {
        if (stack->region == NONE)
            enter_region(stacks, stack, code_site);
        stack->zone = ZONE_PLAIN;
        stack->waiting = false;
        put_back(catalog, stack, code_site);
        push_locations(catalog, stack, code_site);
    }
}

/* Another thread's frames follow. They go under the user's function that asked for the work, or
 * under its call of a library; the calls that only pass the request on are left out. */
static void enter_worker(const struct catalog *catalog, struct stack *stack)
{
    const struct profile *profile = catalog->profile;
    uint32_t frame = stack->user == NONE ? NONE : stack->frame;
    while (frame != stack->user && frame != NONE &&
           profile->frames.items[frame].parent != stack->user)
        frame = profile->frames.items[frame].parent;
    if (frame == NONE || frame == stack->user ||
        is_language_library(
            profile->functions.items[profile->frames.items[frame].function].module)) {
        frame = stack->user;
        stack->outer_call = NONE;
    }
    stack->own = stack->frame = frame;
    stack->zone = ZONE_STARTUP;
    stack->region = NONE;
}

static void enter_mark(struct catalog *catalog, struct stack *stack, struct address mark)
{
    if (is_wait_mark(mark))
        return;
    if (mark.offset == SFP_MARK_DENORMAL) {
        stack->denormal = true;
        return;
    }
    stack->leaf = mark;
    stack->wrapped.module = NONE;
    stack->waiting = false;
    if (mark.offset == SFP_MARK_ASKED) {
        enter_worker(catalog, stack);
        return;
    }
    if (mark.offset == SFP_MARK_UNSAMPLED || mark.offset == SFP_MARK_PROFILER) {
        own_as(catalog, stack,
               catalog_mark(catalog,
                            mark.offset == SFP_MARK_PROFILER ? MARK_PROFILER : MARK_UNSAMPLED));
        return;
    }
    stack->zone = ZONE_PLAIN;
    if (mark.offset == SFP_MARK_PYTHON_START)
        push(catalog, stack, catalog_mark(catalog, MARK_PYTHON_START), NONE);
    else if (mark.offset == SFP_MARK_PYTHON)
        stack->own = stack->frame; /* the interpreter's time is its caller's */
    else if (mark.offset != SFP_MARK_SIGNAL || stack->frame == NONE)
        push(catalog, stack,
             catalog_mark(catalog, mark.offset == SFP_MARK_CUT ? MARK_CUT : MARK_UNKNOWN), NONE);
}

/* Whether one of the profiler's wrappers passed its call on to glibc. Those of OpenMP run a body,
 * which may have jumped there. */
static bool is_passed_on(const struct catalog *catalog, const struct stack *stack,
                         struct code_site callee)
{
    static const char *const openmp[] = {"GOMP_", "__kmpc_", NULL};
    const struct site *call = catalog_code_site(catalog, stack->wrapped).site;
    if (call == NULL || callee.site == NULL ||
        !is_glibc(catalog_module_name(catalog, callee.module)))
        return false;
    if (stack->zone == ZONE_OPENMP)
        return callee.routine->name && strstr(callee.routine->name, "pthread_");
    return !call->target.import || !starts_with_any(call->target.import, openmp);
}

static struct stack extended(struct stacks *stacks, uint32_t parent, struct address address)
{
    struct code_site code_site = catalog_code_site(stacks->catalog, address);
    struct stack stack = stacks->all[parent];
    if (is_passed_on(stacks->catalog, &stack, code_site))
        stack = stacks->all[stack.unwrapped];
    if (address.module == NONE) {
        enter_mark(stacks->catalog, &stack, address);
    } else if (code_site.site == NULL) {
        /* The profiler's hook, or one of its wrappers. */
        own_as(stacks->catalog, &stack, catalog_mark(stacks->catalog, MARK_PROFILER));
        if (stack.calling) {
            stack.wrapped = stack.leaf;
            stack.unwrapped = parent;
        }
        stack.leaf = (struct address){NONE, SFP_MARK_PROFILER};
        stack.waiting = false;
    } else if (!folds_into_cuda(stacks->catalog, &stack, code_site)) {
        enter_code(stacks, &stack, code_site);
        stack.leaf = address;
        stack.wrapped.module = NONE;
        if (code_site.routine->kind != SYMBOL_OPENMP && !code_site.names->library &&
            stack.zone != ZONE_MPI)
            stack.outside = address;
        else if (code_site.routine->kind == SYMBOL_OPENMP && stack.outside.module == address.module)
            catalog_note_opener(stacks->catalog, code_site, stack.outside.offset);
    }
    stack.calling = code_site.site != NULL;
    return stack;
}

static struct stack empty_stack(uint32_t program)
{
    return (struct stack){
        .program = program,
        .frame = NONE,
        .own = NONE,
        .leaf = {NONE, 0},
        .outside = {NONE, 0},
        .wrapped = {NONE, 0},
        .region = NONE,
        .user = NONE,
        .outer_call = NONE,
    };
}

const struct stack *stacks_reach(struct stacks *stacks, uint32_t program, const struct node *node)
{
    struct stack *stack = &stacks->all[node->branch];
    if (stacks->known[node->branch])
        return stack;
    struct branch branch = stacks->catalog->recording->branches.items[node->branch];
    if (node->parent == NONE)
        stacks->all[branch.parent] = empty_stack(program);
    *stack = extended(stacks, branch.parent, branch.address);
    if (stack->own == NONE)
        own_as(stacks->catalog, stack, catalog_mark(stacks->catalog, MARK_UNKNOWN));
    stacks->known[node->branch] = true;
    return stack;
}
