#include "record/children.h"

#include "base/text.h"
#include "record/store.h"
#include "record/totals.h"

#include <sys/resource.h>

#define MOST_PID (1 << 22)
#define MOST_PROBES 8

/* A child that has not been waited for. If there is no room, an older one loses its name. */
static struct started {
    uintptr_t key;
    struct sfp_child child;
    char name[64];
} started[512] LARGE;

static bool wanted;
static bool any_started;
static int64_t noted_cpu_ns;

void children_init(void)
{
    wanted = text_variable(SFP_ENV_RECORD); /* by hand, children are not expected to be recorded */
}

void children_start(void)
{
    for (size_t i = 0; any_started && i < COUNT_OF(started); i++)
        if (started[i].key)
            started[i].key = 0;
    any_started = false;
    noted_cpu_ns = 0;
}

static bool passes_runtime_on(char *const *variables)
{
    bool preloads = false, has_folder = false;
    for (; variables && *variables; variables++) {
        const char *libraries = text_after(*variables, "LD_PRELOAD=");
        preloads = libraries ? text_find(libraries, "libsfprof") != NULL : preloads;
        has_folder |= text_after(*variables, SFP_ENV_FOLDER "=") != NULL;
    }
    return preloads && has_folder;
}

static void describe(struct started *start, uintptr_t key, const char *program,
                     char *const *variables)
{
    start->child =
        (struct sfp_child){.pid = key <= MOST_PID ? key : 0,
                           .flags = passes_runtime_on(variables) ? 0 : SFP_CHILD_UNPRELOADED,
                           .start_ns = totals_age_ns()};
    /* Of a shell command, only the first word: the rest may hold secrets. So may a setting. */
    bool command = key > MOST_PID;
    size_t length = 0;
    while (command && *program == ' ')
        program++;
    for (; *program && !(command && *program == ' '); program++) {
        if (command && *program == '=') {
            length = 0;
            break;
        }
        if (*program == '/')
            length = 0;
        else if (length < sizeof start->name - 1)
            start->name[length++] = *program;
    }
    start->name[length] = '\0';
    if (!length)
        text_format(start->name, sizeof start->name, command ? "sh" : "?");
}

static void write_chunk(const struct started *start)
{
    uint64_t mask = signals_block();
    size_t size = text_length(start->name) + 1;
    struct sfp_child *child = store_reserve(0, sizeof *child + size);
    if (child) {
        *child = start->child;
        text_format((char *)(child + 1), size, "%s", start->name);
        store_publish(child, SFP_CHUNK_CHILD);
    }
    signals_restore(mask);
}

void children_note_exec(const char *program, char *const *variables)
{
    if (!wanted)
        return;
    struct started start;
    describe(&start, store_header->pid, program, variables);
    write_chunk(&start);
}

static struct started *find(uintptr_t key, uintptr_t holder)
{
    for (size_t i = 0; i < MOST_PROBES; i++) {
        struct started *start = &started[(scramble(key) + i) % COUNT_OF(started)];
        uintptr_t expected = holder;
        if (__atomic_compare_exchange_n(&start->key, &expected, key, false, __ATOMIC_SEQ_CST,
                                        __ATOMIC_SEQ_CST))
            return start;
    }
    return NULL;
}

static struct started *take(uintptr_t key)
{
    any_started = true;
    struct started *start = find(key, key);
    start = start ? start : find(key, 0);
    start = start ? start : &started[scramble(key) % COUNT_OF(started)];
    start->key = key;
    return start;
}

void children_note_start(uintptr_t key, const char *program, char *const *variables)
{
    if (wanted)
        describe(take(key), key, program, variables);
}

void children_change_key(uintptr_t key, uintptr_t new_key)
{
    struct started *start = any_started ? find(key, key) : NULL;
    if (!start)
        return;
    struct started moved = *start;
    STORE(start->key, 0);
    moved.key = new_key;
    if (new_key)
        *take(new_key) = moved;
}

int64_t children_cpu_ns(void)
{
    struct rusage usage = {0};
    SYS(getrusage, RUSAGE_CHILDREN, &usage);
    return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * SECOND +
           (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1000;
}

void children_note_end(uintptr_t key, int64_t cpu_before_ns)
{
    if (!wanted)
        return;
    /* Other threads may have waited for children meanwhile. */
    int64_t cpu_ns = children_cpu_ns();
    cpu_ns -= larger(cpu_before_ns, __atomic_exchange_n(&noted_cpu_ns, cpu_ns, __ATOMIC_SEQ_CST));
    if (cpu_ns <= 0)
        return; /* it only stopped, or is left to be waited for again */
    struct started *start = any_started ? find(key, key) : NULL;
    struct started end = {.child.pid = key <= MOST_PID ? key : 0};
    if (start) {
        end = *start;
        STORE(start->key, 0);
    }
    end.child.cpu_ns = cpu_ns;
    if (start || end.child.pid)
        write_chunk(&end);
}
