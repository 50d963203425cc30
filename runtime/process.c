#include "process.h"

#include "base/warn.h"
#include "fatal.h"
#include "gmon/output.h"
#include "memory/heap.h"
#include "python/interpreter.h"
#include "record/children.h"
#include "record/facts.h"
#include "record/store.h"
#include "record/totals.h"
#include "sample/sampler.h"
#include "sample/watcher.h"

#include <errno.h>
#include <gnu/libc-version.h>
#include <sys/auxv.h>
#include <unistd.h>

/* Fixed at the start, whatever the program does to its folder and environment. */
static struct {
    bool by_hand;
    bool sample_waits;
    bool gmon_has_prefix;
    char folder[PATH_BYTES];
    char kept_folder[PATH_BYTES];
    char gmon_path[PATH_BYTES];
} settings LARGE;

static struct {
    struct lock lock;
    int pid; /* while recording */
    bool forked;
    bool gmon_written;
    const struct module *program;
    /* Reads false in a forked child, even one that ran no atfork handlers. */
    bool *unforked;
} process;

/* Calls made before libc is ready: by IFUNC resolvers and preinit functions. */
static LARGE struct sfp_arc early_arcs[128];
static bool early_arcs_dropped;

/* NULL until the loader has relocated us. Nothing else may be used before that. */
static char **const *volatile environment = &environ;

/* Nested records from two installations preload two copies of us. The loader binds
 * this name, like the hooks, to the first. */
static const char this_copy;
extern const char sfprof_runtime __attribute__((alias("this_copy"), visibility("default")));
static const char *volatile first_copy = &sfprof_runtime;

/* A program on another C library, such as musl, can load us but is not recorded. */
#pragma weak gnu_get_libc_version

static void before_death(void);

static bool make_absolute(char *path, const char *name)
{
    static LARGE char folder[PATH_BYTES];
    if (name[0] == '/')
        return text_format(path, PATH_BYTES, "%s", name);
    return SYS(getcwd, folder, sizeof folder) > 0 && folder[0] == '/' &&
           text_format(path, PATH_BYTES, "%s/%s", folder, name);
}

static bool read_settings(void)
{
    const char *folder = text_variable(SFP_ENV_FOLDER), *waits = text_variable(SFP_ENV_WAITS);
    const char *prefix = text_variable("GMON_OUT_PREFIX");
    settings.by_hand = !text_variable(SFP_ENV_RECORD);
    settings.sample_waits = !waits || !text_equal(waits, "0");
    settings.gmon_has_prefix = prefix;
    folder = folder ? folder : SFP_DEFAULT_FOLDER;
    if (!make_absolute(settings.folder, folder) ||
        (settings.by_hand && !make_absolute(settings.gmon_path, prefix ? prefix : "gmon.out"))) {
        warn("record in", folder, -ENOENT);
        return false;
    }
    text_format(settings.kept_folder, PATH_BYTES, "%s/" SFP_KEPT_FOLDER, settings.folder);
    return true;
}

static bool begin_recording(void)
{
    if (!store_open(settings.folder, facts_host_for_files()))
        return false;
    store_header->period_ns = sampler_period_ns();
    totals_start(threads_paused());
    threads_start();
    pool_start();
    origins_start();
    children_start();
    python_start();
    heap_start();
    operations_start();
    process.program = modules_start(settings.kept_folder);
    if (!process.program || !facts_write(process.program->path, process.forked) || !thread_adopt())
        return false;
    store_publish_header();
    if (store_needs_copies())
        fatal_signals_catch(before_death);
    process.pid = (int)store_header->pid;
    watcher_start(settings.sample_waits);
    return true;
}

static void count_early_call(uintptr_t from, uintptr_t to)
{
    for (struct sfp_arc *arc = early_arcs; arc < early_arcs + COUNT_OF(early_arcs); arc++)
        if (!arc->to || (arc->from == from && arc->to == to)) {
            *arc = (struct sfp_arc){from, to, arc->count + 1, 0, 0};
            return;
        }
    early_arcs_dropped = true;
}

static bool start_first(void)
{
    warn_init();
    /* A set-user-id program must not write where its caller says. */
    if (getauxval(AT_SECURE) || first_copy != &this_copy || !gnu_get_libc_version)
        return false;
    process.unforked = pages_new_uninherited(PAGE_BYTES);
    if (!process.unforked || !read_settings())
        return false;
    *process.unforked = true;
    facts_init();
    children_init();
    if (!begin_recording())
        return false;
    for (size_t i = 0; i < COUNT_OF(early_arcs) && early_arcs[i].to; i++)
        arcs_add(&this_thread->arcs, early_arcs[i].from, early_arcs[i].to, early_arcs[i].count);
    if (early_arcs_dropped)
        store_note_gap(SFP_GAP_CALLS);
    return true;
}

/* The parent's other threads may have held any lock, so every part starts afresh.
 * Its memory stays mapped and unused. */
static bool start_forked(void)
{
    *process.unforked = process.forked = true;
    process.lock = (struct lock){0};
    process.pid = 0;
    process.gmon_written = false;
    own_traffic = (struct traffic){0};
    arcs_diversions &= ARCS_PAUSED;
    if (this_thread)
        signal_stack_leave(&this_thread->signal_stack);
    this_thread = NULL;
    arcs_use(NULL);
    return begin_recording();
}

static bool needs_start(void)
{
    return LOAD(arcs_diversions) & ARCS_UNSTARTED || (process.pid && !*process.unforked);
}

bool process_start(void)
{
    if (!needs_start())
        return process.pid;
    uint64_t mask = signals_block();
    if (LOAD(arcs_diversions) & ARCS_UNSTARTED) {
        lock(&process.lock);
        if (needs_start() && !start_first())
            SET_BITS(arcs_diversions, ARCS_OFF);
        CLEAR_BITS(arcs_diversions, ARCS_UNSTARTED);
        unlock(&process.lock);
    } else if (needs_start() && !start_forked()) {
        SET_BITS(arcs_diversions, ARCS_OFF);
    }
    signals_restore(process.pid ? mask & ~SAMPLE_SIGNAL_BIT : mask);
    return process.pid;
}

void process_start_child(void)
{
    /* Old kernels do not wipe the page. */
    if (process.pid && process.pid != SYS(getpid))
        *process.unforked = false;
    process_start();
}

bool process_is_started(void)
{
    return process.pid && *process.unforked;
}

bool process_is_recording(void)
{
    return process.pid && process.pid == SYS(getpid);
}

void process_count_call(uintptr_t from, uintptr_t to)
{
    if (LOAD(arcs_diversions) & ARCS_UNSTARTED && !(environment && *environment)) {
        count_early_call(from, to);
        return;
    }
    if (!process_start() || arcs_count_known(from, to))
        return;
    uint64_t mask = signals_block();
    struct thread *thread = this_thread;
    if (!thread && process_is_recording())
        thread = thread_adopt();
    if (thread)
        arcs_add(&thread->arcs, from, to, 1);
    else
        store_note_gap(SFP_GAP_CALLS);
    signals_restore(mask);
}

/* Runs `action` alone, if this process is recording. */
static void exclusively(void (*action)(bool), bool argument)
{
    if (!process_is_recording())
        return;
    uint64_t mask = signals_block();
    lock(&process.lock);
    action(argument);
    unlock(&process.lock);
    warn_flush();
    signals_restore(mask);
}

static void set_paused(bool paused)
{
    if (paused == threads_paused())
        return;
    totals_set_paused(paused);
    if (paused)
        threads_pause();
    else
        threads_resume();
}

void process_set_paused(bool paused)
{
    process_start();
    exclusively(set_paused, paused);
}

/* A forked child would only overwrite its parent's, unless each has its own name. */
static void write_gmon(bool again)
{
    static LARGE char path[PATH_BYTES + 16];
    if (!settings.by_hand || !process.program->has_calls || (process.gmon_written && !again) ||
        (process.forked && !settings.gmon_has_prefix))
        return;
    text_format(path, sizeof path, "%s.%ld", settings.gmon_path, (long)process.pid);
    gmon_write(process.program, settings.gmon_has_prefix ? path : settings.gmon_path);
    process.gmon_written = true;
}

void process_write_gmon(void)
{
    exclusively(write_gmon, true);
}

static void flush(bool replaced)
{
    thread_charge_tail();
    watcher_flush(replaced ? SFP_REPLACED : SFP_RUNNING, replaced);
}

void process_set_replaced(bool replaced)
{
    exclusively(flush, replaced);
}

static void finish(bool exited)
{
    if (exited)
        write_gmon(false);
    operations_finish();
    thread_charge_tail();
    watcher_flush(exited ? SFP_EXITED : SFP_RUNNING, true);
}

void process_finish(void)
{
    exclusively(finish, true);
}

static void before_death(void)
{
    exclusively(finish, false);
}
