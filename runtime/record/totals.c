#include "record/totals.h"

#include "base/text.h"
#include "record/store.h"

#include <string.h>
#include <sys/resource.h>

#define STALE_NS (50 * MS)

static struct {
    struct lock lock;
    int64_t start_ns;
    bool paused;
} totals;

void totals_start(bool paused)
{
    memset(&totals, 0, sizeof totals);
    totals.start_ns = clock_ns(CLOCK_MONOTONIC);
    totals_set_paused(paused);
}

int64_t totals_age_ns(void)
{
    return clock_ns(CLOCK_MONOTONIC) - totals.start_ns;
}

static void refresh(void)
{
    struct sfp_header *header = store_header;
    struct rusage usage = {0};
    SYS(getrusage, RUSAGE_SELF, &usage);
    uint64_t cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    if (totals.paused)
        header->paused_cpu_ns += cpu_ns - header->cpu_ns;
    header->cpu_ns = cpu_ns;
    header->system_ns = usage.ru_stime.tv_sec * SECOND + usage.ru_stime.tv_usec * 1000;
    header->wall_ns = totals_age_ns();
}

void totals_refresh(void)
{
    lock(&totals.lock);
    refresh();
    unlock(&totals.lock);
}

void totals_refresh_if_stale(void)
{
    if (totals_age_ns() > (int64_t)store_header->wall_ns + STALE_NS)
        totals_refresh();
}

void totals_set_paused(bool paused)
{
    lock(&totals.lock);
    refresh();
    totals.paused = paused;
    unlock(&totals.lock);
}

static struct traffic read_traffic(const char *path)
{
    char text[256];
    file_read(path, text, sizeof text);
    return (struct traffic){text_value(text, "rchar:"), text_value(text, "wchar:")};
}

/* Once a child is reaped, the kernel adds its bytes to the process, but to no thread. */
static void add_thread_traffic(const char *tid, void *context)
{
    struct traffic *sum = context;
    char path[64];
    text_format(path, sizeof path, "/proc/self/task/%s/io", tid);
    struct traffic one = read_traffic(path);
    sum->read += one.read;
    sum->written += one.written;
}

static void raise_to(uint64_t *total, int64_t value)
{
    *total = larger((int64_t)*total, value);
}

void totals_refresh_from_proc(void)
{
    struct sfp_header *header = store_header;
    struct rusage children = {0};
    struct traffic own = own_traffic;
    struct traffic all = read_traffic("/proc/self/io");
    SYS(getrusage, RUSAGE_CHILDREN, &children);
    if (children.ru_maxrss) {
        all = (struct traffic){0};
        folder_each_number("/proc/self/task", add_thread_traffic, &all);
        own = own_traffic;
    }
    raise_to(&header->read_bytes, (int64_t)(all.read - own.read));
    raise_to(&header->written_bytes, (int64_t)(all.written - own.written));

    /* The peak in struct rusage carries over from the image before an exec. */
    static LARGE char status[4096];
    thread_read((int)SYS(gettid), "status", status, sizeof status);
    raise_to(&header->peak_bytes, text_value(status, "VmHWM:") * 1024);
}
