/* A mock of CUPTI, built from its headers. Its records have the structs that the macros KERNEL,
 * COPY and DEVICE name: the newest that the headers have. As in CUPTI, a full buffer is handed back
 * by another thread. MOCK_FAULT names a way to fail: "subscribe", "drop" or "unfinished". */

/* scripts/lint also runs where there is no CUPTI. */
#if __has_include(<cupti.h>)

#include "mock.h"

#include <cupti.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const struct {
    CUpti_CallbackDomain domain;
    CUpti_CallbackId id;
    const char *name;
} calls[] = {
#define RUNTIME(name)                                                                              \
    {                                                                                              \
        CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_##name, #name                        \
    }
#define DRIVER(name)                                                                               \
    {                                                                                              \
        CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_##name, #name                          \
    }
    [MOCK_LAUNCH] = DRIVER(cuLaunchKernel),        [MOCK_COPY] = RUNTIME(cudaMemcpy_v3020),
    [MOCK_PEER_COPY] = DRIVER(cuMemcpyPeer),       [MOCK_FILL] = RUNTIME(cudaMemset_v3020),
    [MOCK_RESET] = RUNTIME(cudaDeviceReset_v3020),
};
enum { CALLS = sizeof calls / sizeof *calls };

static bool watched[CALLS], enabled[CUPTI_ACTIVITY_KIND_COUNT];
static CUpti_CallbackFunc on_call;
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static uint8_t *buffer;
static size_t size, filled;

static bool has_fault(const char *name)
{
    const char *fault = getenv("MOCK_FAULT");
    return fault && strcmp(fault, name) == 0;
}

static size_t size_of(CUpti_ActivityKind kind)
{
    return kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL ? sizeof(KERNEL)
           : kind == CUPTI_ACTIVITY_KIND_MEMCPY          ? sizeof(COPY)
           : kind == CUPTI_ACTIVITY_KIND_MEMCPY2         ? sizeof(CUpti_ActivityMemcpyPtoP4)
           : kind == CUPTI_ACTIVITY_KIND_MEMSET          ? sizeof(CUpti_ActivityMemset4)
                                                         : sizeof(DEVICE);
}

static void *hand_back(void *unused)
{
    if (buffer)
        complete(NULL, 0, buffer, size, filled);
    buffer = NULL;
    size = filled = 0;
    return unused;
}

static void emit(const void *record)
{
    CUpti_ActivityKind kind = ((const CUpti_Activity *)record)->kind;
    pthread_t worker;
    size_t most;
    if (!enabled[kind])
        return;
    if (filled + size_of(kind) > size) {
        if (pthread_create(&worker, NULL, hand_back, NULL) || pthread_join(worker, NULL))
            abort();
        request(&buffer, &size, &most);
    }
    memcpy(buffer + filled, record, size_of(kind));
    filled += size_of(kind);
}

static void listen(const struct mock_event *event)
{
    static const uint8_t directions[] = {[cudaMemcpyHostToDevice] = CUPTI_ACTIVITY_MEMCPY_KIND_HTOD,
                                         [cudaMemcpyDeviceToHost] = CUPTI_ACTIVITY_MEMCPY_KIND_DTOH,
                                         [cudaMemcpyDeviceToDevice] =
                                             CUPTI_ACTIVITY_MEMCPY_KIND_DTOD};
    static uint32_t correlation;
    correlation++;
    for (int site = CUPTI_API_ENTER; watched[event->action] && site <= CUPTI_API_EXIT; site++)
        on_call(NULL, calls[event->action].domain, calls[event->action].id,
                &(CUpti_CallbackData){.callbackSite = site, .correlationId = correlation});
    bool timed = !(has_fault("unfinished") && event->action == MOCK_FILL);
#define COMMON(name)                                                                               \
    .kind = CUPTI_ACTIVITY_KIND_##name, .start = timed ? event->start_ns : 0,                      \
    .end = timed ? event->end_ns : 0, .deviceId = event->device, .correlationId = correlation
    if (event->action == MOCK_LAUNCH)
        emit(&(KERNEL){COMMON(CONCURRENT_KERNEL), .name = event->name});
    else if (event->action == MOCK_COPY)
        emit(&(COPY){COMMON(MEMCPY), .copyKind = directions[event->direction],
                     .bytes = event->bytes});
    else if (event->action == MOCK_PEER_COPY)
        emit(&(CUpti_ActivityMemcpyPtoP4){
            COMMON(MEMCPY2), .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_PTOP, .bytes = event->bytes});
    else if (event->action == MOCK_FILL)
        emit(&(CUpti_ActivityMemset4){COMMON(MEMSET), .bytes = event->bytes});
    else
        filled = 0;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc callback, void *data)
{
    if (has_fault("subscribe"))
        return CUPTI_ERROR_INSUFFICIENT_PRIVILEGES;
    *handle = data;
    on_call = callback;
    mock_listener = listen;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle handle)
{
    (void)handle;
    mock_listener = NULL;
    return CUPTI_SUCCESS;
}

static int find_call(CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    int i = CALLS - 1;
    while (i >= 0 && (calls[i].domain != domain || calls[i].id != id))
        i--;
    return i;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id, const char **name)
{
    if (find_call(domain, id) < 0)
        return CUPTI_ERROR_INVALID_PARAMETER;
    *name = calls[find_call(domain, id)].name;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle handle,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    (void)handle;
    if (find_call(domain, id) < 0)
        return CUPTI_ERROR_INVALID_PARAMETER;
    watched[find_call(domain, id)] = enable;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc requested,
                                           CUpti_BuffersCallbackCompleteFunc completed)
{
    request = requested;
    complete = completed;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    static const char *const names[] = {"Mock A", "Mock B", "Hidden"};
    enabled[kind] = true;
    for (uint32_t i = 0; kind == CUPTI_ACTIVITY_KIND_DEVICE && i < 3; i++)
        emit(&(DEVICE){.kind = kind, .id = i % 2, .name = names[i], .isCudaVisible = i < 2});
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *records, size_t bytes, CUpti_Activity **record)
{
    uint8_t *next = *record ? (uint8_t *)*record + size_of((*record)->kind) : records;
    *record = (CUpti_Activity *)next;
    return next < records + bytes ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityFlushAll(uint32_t flag)
{
    (void)flag;
    hand_back(NULL);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t stream, size_t *dropped)
{
    (void)context, (void)stream;
    *dropped = has_fault("drop");
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(uint64_t *ns)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    *ns = now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **text)
{
    *text = result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES ? "no privileges" : "other";
    return CUPTI_SUCCESS;
}

#endif
