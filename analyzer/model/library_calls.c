#include "model/library_calls.h"

#include <string.h>

static bool contains_any(const char *name, const char *const *parts)
{
    for (; name && *parts; parts++)
        if (strcasestr(name, *parts))
            return true;
    return false;
}

bool waits_in_openmp(const char *entry)
{
    static const char *const working[] = {"_next",     "_start",      "_init",      "omp_get_",
                                          "omp_set_n", "omp_in_",     "thread_num", "task_alloc",
                                          "_fini",     "num_threads", NULL};
    static const char *const waiting[] = {
        "critical", "atomic", "ordered_start", "copy_start", "thread_start", "parallel", NULL};
    return !contains_any(entry, working) || contains_any(entry, waiting);
}

bool waits_in_mpi(const char *entry)
{
    static const char *const waiting[] = {
        "_barrier", "_wait", "_recv",   "_send",    "_ssend", "probe",   "_test",  "_bcast",
        "_reduce",  "_all",  "_gather", "_scatter", "_scan",  "_exscan", "_fence", NULL};
    static const char *const working[] = {"_alloc", "_file", "_init", "_local", NULL};
    return contains_any(entry, waiting) && !contains_any(entry, working);
}

bool serves_spinning(const char *name)
{
    static const char *const spinning[] = {"yield", "syscall", "futex", "pthread_cond", "mutex",
                                           "time",  "sleep",   "pause", "tls_get",      NULL};
    return contains_any(name, spinning);
}

bool moves_data(const char *name)
{
    static const char *const movers[] = {"memcpy", "memmove", "process_vm_", NULL};
    return contains_any(name, movers);
}
