#include "work.h"

#include "busy.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

/* Work that is reported more calls than this after its own has no stack. */
#define REMEMBERED_CALLS (1 << 18)
#define PAUSED UINT32_MAX /* in place of a node */

struct device {
    struct device *next;
    uint32_t number;
    struct sfp_device *summary;
    bool skipped; /* some work, under moncontrol(0), since its first that counted */
    struct busy busy;
};

static const struct device_recorder *recorder;
static pid_t pid;
static uint64_t origin_ns;               /* when the process began to record */
static uint64_t calls[REMEMBERED_CALLS]; /* a call's number, above its node */
static struct device *devices;
static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;

bool work_connect(void)
{
    recorder = dlsym(RTLD_DEFAULT, DEVICE_RECORDER_NAME);
    if (!recorder)
        dlerror();
    pid = getpid();
    return recorder && recorder->is_recording();
}

void work_start(uint64_t now_ns)
{
    origin_ns = now_ns - (uint64_t)recorder->age_ns();
}

bool work_is_ours(void)
{
    return getpid() == pid;
}

static uint64_t call_at(uint32_t correlation)
{
    return __atomic_load_n(&calls[correlation % REMEMBERED_CALLS], __ATOMIC_ACQUIRE);
}

void work_note_call(uint32_t correlation)
{
    /* A call of CUDA's runtime may share its number with the driver's call that it makes. */
    if (call_at(correlation) >> 32 == correlation)
        return;
    uint32_t node = recorder->is_paused() ? PAUSED : recorder->current_node();
    __atomic_store_n(&calls[correlation % REMEMBERED_CALLS], (uint64_t)correlation << 32 | node,
                     __ATOMIC_RELEASE);
}

static struct device *find_device(uint32_t number)
{
    for (struct device *device = devices; device; device = device->next)
        if (device->number == number)
            return device;
    struct sfp_device *summary = recorder->record(SFP_DEVICE_SUMMARY, number, 0, "");
    struct device *device = summary ? calloc(1, sizeof *device) : NULL;
    if (!device) {
        if (summary)
            summary->inexact = true;
        return NULL;
    }
    device->next = devices;
    device->number = number;
    device->summary = summary;
    return devices = device;
}

static void extend(struct sfp_operations *sum, uint64_t start_ns, uint64_t end_ns)
{
    sum->first_ns = sum->count && sum->first_ns < start_ns ? sum->first_ns : start_ns;
    sum->last_ns = sum->last_ns > end_ns ? sum->last_ns : end_ns;
    sum->count++;
}

static void add(const struct work *work, uint32_t node)
{
    struct device *device = find_device(work->device);
    if (node == PAUSED) {
        if (device)
            device->skipped = device->summary->work.count > 0;
        return;
    }
    uint64_t start_ns = work->start_ns > origin_ns ? work->start_ns - origin_ns : 0;
    uint64_t end_ns = start_ns + (work->end_ns - work->start_ns);
    struct sfp_device *record = recorder->record(work->kind, work->device, node, work->name);
    if (record) {
        extend(&record->work, start_ns, end_ns);
        record->work.ns += end_ns - start_ns;
        record->bytes += work->bytes;
    }
    if (device) {
        device->summary->inexact |= !busy_add(&device->busy, start_ns, end_ns) || device->skipped;
        extend(&device->summary->work, start_ns, end_ns);
        device->summary->work.ns = device->busy.ns;
    }
}

void work_add(const struct work *work)
{
    if (!work->start_ns || work->end_ns < work->start_ns) {
        work_set_gap("some of its work on the GPU had not ended or was not timed, and is left out",
                     true);
        return;
    }
    uint64_t call = call_at(work->correlation);
    pthread_mutex_lock(&adding);
    add(work, call >> 32 == work->correlation ? (uint32_t)call : 0);
    pthread_mutex_unlock(&adding);
}

void work_name_device(uint32_t device, const char *name)
{
    recorder->record(SFP_DEVICE_NAME, device, 0, name);
}

void work_set_gap(const char *text, bool open)
{
    struct sfp_device *record = recorder->record(SFP_DEVICE_GAP, 0, 0, text);
    if (record)
        __atomic_store_n(&record->work.count, open, __ATOMIC_RELAXED);
}
