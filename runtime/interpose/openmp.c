/* Tells OpenMP's workers which region and task they are in: see sample/region.h. */
#include "gmon/bodies.h"
#include "interpose/next.h"
#include "process.h"
#include "sample/team.h"

#include <stdarg.h>

/* A function of the OpenMP library. A process may hold several such libraries,
 * each seen only by the plug-in that brought it. */
struct binding {
    unsigned count;
    struct {
        const void *user;
        void *function;
    } known[64];
};

static void *look_up(const char *name, void *body)
{
    struct thread *thread = this_thread;
    if (thread)
        STORE(thread->in_runtime, true);
    void *function = pinned(dlsym(RTLD_DEFAULT, name));
    if (!function)
        function = look_up_beside(body, name);
    if (thread)
        STORE(thread->in_runtime, false);
    return function;
}

/* What stands for the file that holds `code`, and for no other that takes its place. */
static const void *user_of(void *code)
{
    const struct module *module = module_known_at((uintptr_t)code);
    if (!module && process_start()) {
        uint64_t mask = signals_block();
        module = module_at((uintptr_t)code);
        signals_restore(mask);
    }
    return module ? (const void *)module : code;
}

/* The function that the code around `body` would have called without us. */
static void *bind(struct binding *binding, const char *name, void *body)
{
    const void *user = user_of(body);
    unsigned count = smaller(LOAD(binding->count), COUNT_OF(binding->known));
    for (unsigned i = 0; i < count; i++)
        if (LOAD(binding->known[i].user) == user)
            return binding->known[i].function;
    void *function = look_up(name, body);
    unsigned i = count < COUNT_OF(binding->known) ? ADD(binding->count, 1) : count;
    if (i < COUNT_OF(binding->known)) {
        binding->known[i].function = function;
        STORE(binding->known[i].user, user);
    }
    return function;
}

/* What the library hands to each thread, in place of the body's own arguments. */
struct work {
    void *first_word; /* of the body's data: GOMP_parallel_reductions reads it */
    struct region region;
    struct team team;
    const struct thread *opener;
    void *body;
    void *data;        /* libgomp */
    size_t word_count; /* libomp, with `data` as the words */
};

__attribute__((always_inline)) static inline void open_region(struct work *work, void *function)
{
    static uint64_t serial = UINT64_C(0x5f9a0f0000000000); /* like nothing else on a stack */
    bodies_note((uintptr_t)work->body, (uintptr_t)__builtin_return_address(0) - 1);
    work->opener = this_thread;
    work->region.outer = work->opener ? work->opener->membership : (struct membership){0};
    work->region.library = (uintptr_t)function;
    registers_capture(&work->region.opener);
    team_open(&work->team, (uintptr_t)work->body);
    work->region.serial = ADD(serial, 1);
}

static void close_region(struct work *work)
{
    STORE(work->region.serial, 0);
    team_close(&work->team, (uintptr_t)work->body, work->region.library);
}

static void set_in_body(const struct work *work, bool in_body)
{
    struct thread *thread = this_thread;
    if (!thread || thread == work->opener)
        return;
    STORE(thread->membership.region, &work->region);
    STORE(thread->membership.serial, work->region.serial);
    STORE(thread->membership.in_body, in_body);
}

static void run_gomp_body(void *context)
{
    struct work *work = context;
    set_in_body(work, true);
    int64_t start_ns = team_enter(&work->team);
    ((void (*)(void *))work->body)(work->data);
    team_leave(&work->team, start_ns);
    set_in_body(work, false);
}

/* All take a body, its data, and up to six integers, which we pass on unread. */
typedef long gomp_function(void (*body)(void *), void *data, long, long, long, long, long, long);

#define GOMP_STAND_IN(name, version, data_are_read)                                                \
    EXPORT long stand_in_##name(void *body, void *data, long a, long b, long c, long d, long e,    \
                                long f)                                                            \
    {                                                                                              \
        static LARGE struct binding binding;                                                       \
        gomp_function *function = bind(&binding, #name, body);                                     \
        struct work work;                                                                          \
        work.first_word = (data_are_read) ? *(void **)data : NULL;                                 \
        work.body = body;                                                                          \
        work.data = data;                                                                          \
        open_region(&work, function);                                                              \
        long result = function(run_gomp_body, &work, a, b, c, d, e, f);                            \
        close_region(&work);                                                                       \
        return result;                                                                             \
    }                                                                                              \
    STAND_IN(name, version)

GOMP_STAND_IN(GOMP_parallel, "GOMP_4.0", false);
GOMP_STAND_IN(GOMP_parallel_sections, "GOMP_4.0", false);
GOMP_STAND_IN(GOMP_parallel_loop_static, "GOMP_4.0", false);
GOMP_STAND_IN(GOMP_parallel_loop_dynamic, "GOMP_4.0", false);
GOMP_STAND_IN(GOMP_parallel_loop_guided, "GOMP_4.0", false);
GOMP_STAND_IN(GOMP_parallel_loop_runtime, "GOMP_4.0", false);
GOMP_STAND_IN(GOMP_parallel_loop_nonmonotonic_dynamic, "GOMP_4.5", false);
GOMP_STAND_IN(GOMP_parallel_loop_nonmonotonic_guided, "GOMP_4.5", false);
GOMP_STAND_IN(GOMP_parallel_loop_nonmonotonic_runtime, "GOMP_5.0", false);
GOMP_STAND_IN(GOMP_parallel_loop_maybe_nonmonotonic_runtime, "GOMP_5.0", false);
GOMP_STAND_IN(GOMP_parallel_reductions, "GOMP_5.0", true);

static void run_kmp_body(void *global_id, void *team_id, struct work *work)
{
    void *words[work->word_count + 6];
    words[0] = global_id;
    words[1] = team_id;
    for (size_t i = 0; i < work->word_count; i++)
        words[2 + i] = ((void **)work->data)[i];
    set_in_body(work, true);
    int64_t start_ns = team_enter(&work->team);
    machine_call(work->body, 2 + work->word_count, words);
    team_leave(&work->team, start_ns);
    set_in_body(work, false);
}

/* LLVM's and Intel's. */
EXPORT void stand_in___kmpc_fork_call(void *location, int count, void *body, ...)
{
    static LARGE struct binding binding;
    void (*function)(void *, int, void *, ...) = bind(&binding, "__kmpc_fork_call", body);
    void *words[count + 1];
    va_list arguments;
    va_start(arguments, body);
    for (int i = 0; i < count; i++)
        words[i] = va_arg(arguments, void *);
    va_end(arguments);
    struct work work;
    work.body = body;
    work.data = words;
    work.word_count = count;
    open_region(&work, function);
    function(location, 1, run_kmp_body, &work);
    close_region(&work);
}
STAND_IN(__kmpc_fork_call, "VERSION");

/* Both take a body, and up to ten words that we pass on unread. */
typedef void gomp_task_function(void *body, long, long, long, long, long, long, long, long, long,
                                long);

#define GOMP_TASK_STAND_IN(name, version)                                                          \
    EXPORT void stand_in_##name(void *body, long a, long b, long c, long d, long e, long f,        \
                                long g, long h, long i, long j)                                    \
    {                                                                                              \
        static LARGE struct binding binding;                                                       \
        gomp_task_function *function = bind(&binding, #name, body);                                \
        function(process_start() ? origins_wrap(body) : body, a, b, c, d, e, f, g, h, i, j);       \
    }                                                                                              \
    STAND_IN(name, version)

GOMP_TASK_STAND_IN(GOMP_task, "GOMP_2.0");
GOMP_TASK_STAND_IN(GOMP_taskloop, "GOMP_4.5");
GOMP_TASK_STAND_IN(GOMP_taskloop_ull, "GOMP_4.5");

EXPORT void *stand_in___kmpc_omp_task_alloc(void *location, int id, int flags, size_t task_size,
                                            size_t shared_size, void *body)
{
    static LARGE struct binding binding;
    __typeof__(stand_in___kmpc_omp_task_alloc) *function =
        bind(&binding, "__kmpc_omp_task_alloc", body);
    return function(location, id, flags, task_size, shared_size,
                    process_start() ? origins_wrap(body) : body);
}
STAND_IN(__kmpc_omp_task_alloc, "VERSION");
