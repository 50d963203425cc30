/* libsfprof-cuda.so. CUDA's driver loads it through CUDA_INJECTION64_PATH, and it has CUPTI report
 * each kernel and copy. Whatever fails, the program runs on and the report says why. */

/* scripts/lint also runs where there is no CUPTI. */
#if __has_include(<cupti.h>)

#include "work.h"

#include <cupti.h>
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* About a thousand records: those of a process that is killed are lost. */
#define BUFFER_BYTES ((size_t)256 << 10)
#define UNFLUSHED "it is running or did not reach exit(), so its latest work on the GPU is missing"
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

#define FUNCTIONS(X)                                                                               \
    X(cuptiActivityEnable)                                                                         \
    X(cuptiActivityFlushAll)                                                                       \
    X(cuptiActivityGetNextRecord)                                                                  \
    X(cuptiActivityGetNumDroppedRecords)                                                           \
    X(cuptiActivityRegisterCallbacks)                                                              \
    X(cuptiEnableCallback)                                                                         \
    X(cuptiGetCallbackName)                                                                        \
    X(cuptiGetResultString)                                                                        \
    X(cuptiGetTimestamp)                                                                           \
    X(cuptiSubscribe)                                                                              \
    X(cuptiUnsubscribe)

#define DECLARE(name) __typeof__(name) *(name);
static struct {
    FUNCTIONS(DECLARE)
} cupti;

static const char *direction(uint8_t kind)
{
    switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
        return SFP_COPY_TO_DEVICE;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
        return SFP_COPY_TO_HOST;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOA:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOA:
        return "device to device";
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
        return "host to host";
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP:
        return "peer to peer";
    default:
        return "other copy";
    }
}

#define ADD_WORK(kind, name, record, bytes)                                                        \
    work_add(&(struct work){kind, name, (record)->deviceId, (record)->correlationId,               \
                            (record)->start, (record)->end, bytes})

/* Later versions of these structs only add fields at the end. */
static void read_record(const CUpti_Activity *record)
{
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
        const CUpti_ActivityKernel8 *kernel = (const void *)record;
        ADD_WORK(SFP_DEVICE_KERNEL, kernel->name ? kernel->name : "<unknown>", kernel, 0);
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
        const CUpti_ActivityMemcpy5 *copy = (const void *)record;
        ADD_WORK(SFP_DEVICE_COPY, direction(copy->copyKind), copy, copy->bytes);
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY2) {
        const CUpti_ActivityMemcpyPtoP4 *copy = (const void *)record;
        ADD_WORK(SFP_DEVICE_COPY, direction(copy->copyKind), copy, copy->bytes);
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
        const CUpti_ActivityMemset4 *fill = (const void *)record;
        ADD_WORK(SFP_DEVICE_COPY, "fill", fill, fill->bytes);
    } else if (record->kind == CUPTI_ACTIVITY_KIND_DEVICE) {
        const CUpti_ActivityDevice4 *device = (const void *)record;
        if (device->isCudaVisible && device->name)
            work_name_device(device->id, device->name);
    }
}

static void CUPTIAPI give_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
    *buffer = malloc(BUFFER_BYTES);
    *size = *buffer ? BUFFER_BYTES : 0;
    *most_records = 0;
}

static void check_dropped(void)
{
    size_t dropped = 0;
    if (cupti.cuptiActivityGetNumDroppedRecords(NULL, 0, &dropped) == CUPTI_SUCCESS && dropped)
        work_set_gap("CUPTI dropped some of its work on the GPU", true);
}

static void CUPTIAPI read_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t filled)
{
    (void)context, (void)stream, (void)size;
    if (work_is_ours()) {
        for (CUpti_Activity *record = NULL;
             filled && cupti.cuptiActivityGetNextRecord(buffer, filled, &record) == CUPTI_SUCCESS;)
            read_record(record);
        check_dropped();
    }
    free(buffer);
}

static void CUPTIAPI on_call(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                             const void *data)
{
    (void)unused;
    const CUpti_CallbackData *call = data;
    if (call->callbackSite != CUPTI_API_ENTER)
        return;
    /* A reset takes the device's unread records with it. */
    if (domain == CUPTI_CB_DOMAIN_RUNTIME_API &&
        id == CUPTI_RUNTIME_TRACE_CBID_cudaDeviceReset_v3020)
        cupti.cuptiActivityFlushAll(0);
    else
        work_note_call(call->correlationId);
}

static void finish(void)
{
    if (work_is_ours() &&
        cupti.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) == CUPTI_SUCCESS) {
        check_dropped();
        work_set_gap(UNFLUSHED, false);
    }
}

static void watch_calls(CUpti_SubscriberHandle subscriber, CUpti_CallbackDomain domain,
                        CUpti_CallbackId count)
{
    static const char *const wanted[] = {"Launch", "Memcpy", "Memset", "cudaDeviceReset"};
    for (CUpti_CallbackId id = 1; id < count; id++) {
        const char *name = NULL;
        if (cupti.cuptiGetCallbackName(domain, id, &name) != CUPTI_SUCCESS || !name)
            continue;
        for (size_t i = 0; i < COUNT_OF(wanted); i++)
            if (strstr(name, wanted[i]))
                cupti.cuptiEnableCallback(1, subscriber, domain, id);
    }
}

static CUptiResult start_cupti(void)
{
    static const CUpti_ActivityKind kinds[] = {
        CUPTI_ACTIVITY_KIND_DEVICE, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
        CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET};
    CUpti_SubscriberHandle subscriber;
    uint64_t now_ns = 0;
    CUptiResult result = cupti.cuptiSubscribe(&subscriber, on_call, NULL);
    if (result)
        return result;
    result = cupti.cuptiGetTimestamp(&now_ns);
    work_start(now_ns);
    result = result ? result : cupti.cuptiActivityRegisterCallbacks(give_buffer, read_buffer);
    for (size_t i = 0; !result && i < COUNT_OF(kinds); i++)
        result = cupti.cuptiActivityEnable(kinds[i]);
    if (result) {
        cupti.cuptiUnsubscribe(subscriber);
        return result;
    }
    watch_calls(subscriber, CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_SIZE);
    watch_calls(subscriber, CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_SIZE);
    work_set_gap(UNFLUSHED, true);
    atexit(finish);
    return CUPTI_SUCCESS;
}

static int is_cupti(struct dl_phdr_info *file, size_t size, void *unused)
{
    (void)size, (void)unused;
    return strstr(file->dlpi_name, "libcupti") != NULL;
}

/* Gives why it could not, or NULL. */
static const char *start(void)
{
    /* CUPTI serves one client, and the program comes first. */
    if (dl_iterate_phdr(is_cupti, NULL))
        return "the program loads CUPTI itself";
    static const unsigned char path[] = {CUPTI_PATH_BYTES, 0};
    void *library = dlopen((const char *)path, RTLD_NOW);
    if (!library)
        return dlerror();
#define FIND(name)                                                                                 \
    if (!(cupti.name = dlsym(library, #name)))                                                     \
        return dlerror();
    FUNCTIONS(FIND)
    CUptiResult result = start_cupti();
    const char *cause = "CUPTI failed";
    if (result)
        cupti.cuptiGetResultString(result, &cause);
    return result ? cause : NULL;
}

__attribute__((visibility("default"))) int InitializeInjection(void)
{
    static bool started;
    if (__atomic_exchange_n(&started, true, __ATOMIC_SEQ_CST) || !work_connect())
        return 1;
    const char *cause = start();
    if (cause) {
        char text[1024];
        snprintf(text, sizeof text, "its work on the GPU was not recorded: %s", cause);
        work_set_gap(text, true);
    }
    return 1;
}

#endif
