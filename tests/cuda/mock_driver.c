/* A mock of CUDA's driver, with as much of its runtime as nvcc's code calls. It runs nothing. Work
 * is laid on a clock of its own, so that all times are exact:
 *
 *   a kernel           1 ns for each thread
 *   a copy or a fill   1 ns for each 10 bytes
 *   before each        MOCK_GAP nanoseconds of idleness, on its stream
 *
 * cudaDeviceSynchronize spins for 0.2 s of CPU time. The types are spelled out, since the
 * arguments of nvcc's private functions are in no header for C. */
#include "../support/burn.h"
#include "mock.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

struct dimensions {
    unsigned x, y, z;
};

void (*mock_listener)(const struct mock_event *event);

static struct {
    const void *stub;
    const char *name;
} kernels[16];
static int kernel_count;
static uint64_t gap_ns, free_at[2][2]; /* by device, and by whether the stream is the default */
static pthread_mutex_t submitting = PTHREAD_MUTEX_INITIALIZER;
static __thread int current_device;
static __thread struct {
    struct dimensions grid, block;
    void *stream;
} configured;

static void start(void)
{
    const char *path = getenv("CUDA_INJECTION64_PATH"), *gap = getenv("MOCK_GAP");
    gap_ns = gap ? strtoul(gap, NULL, 10) : 0;
    void *library = path && *path ? dlopen(path, RTLD_NOW) : NULL;
    if (library && ((int (*)(void))dlsym(library, "InitializeInjection"))() != 1)
        abort();
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    for (int i = 0; i < 4; i++)
        free_at[i / 2][i % 2] = now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static int submit(struct mock_event event, uint64_t ns, const void *stream)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    pthread_mutex_lock(&submitting);
    uint64_t *free = &free_at[current_device][!stream];
    event.device = current_device;
    event.start_ns = *free + gap_ns;
    event.end_ns = *free = event.start_ns + ns;
    if (mock_listener)
        mock_listener(&event);
    pthread_mutex_unlock(&submitting);
    return 0;
}

void **__cudaRegisterFatBinary(void *code)
{
    static void *handle;
    handle = code;
    return &handle;
}

void __cudaRegisterFunction(void **handle, const void *stub, char *unused, const char *name)
{
    (void)handle, (void)unused;
    kernels[kernel_count].stub = stub;
    kernels[kernel_count++].name = name;
}

unsigned __cudaPushCallConfiguration(struct dimensions grid, struct dimensions block, size_t shared,
                                     void *stream)
{
    (void)shared;
    configured.grid = grid;
    configured.block = block;
    configured.stream = stream;
    return 0;
}

int __cudaPopCallConfiguration(struct dimensions *grid, struct dimensions *block, size_t *shared,
                               void **stream)
{
    *grid = configured.grid;
    *block = configured.block;
    *shared = 0;
    *stream = configured.stream;
    return 0;
}

int cudaLaunchKernel(const void *stub, struct dimensions grid, struct dimensions block,
                     void **arguments, size_t shared, void *stream)
{
    (void)arguments, (void)shared;
    int i = 0;
    while (kernels[i].stub != stub)
        i++;
    return submit((struct mock_event){.action = MOCK_LAUNCH, .name = kernels[i].name},
                  (uint64_t)grid.x * grid.y * grid.z * block.x * block.y * block.z, stream);
}

int __cudaGetKernel(const void **kernel, const void *stub)
{
    *kernel = stub;
    return 0;
}

int cudaMemcpyAsync(void *to, const void *from, size_t bytes, int direction, void *stream)
{
    (void)to, (void)from;
    return submit((struct mock_event){.action = MOCK_COPY, .direction = direction, .bytes = bytes},
                  bytes / 10, stream);
}

int cudaMemcpy(void *to, const void *from, size_t bytes, int direction)
{
    (void)to, (void)from;
    return submit((struct mock_event){.action = MOCK_COPY, .direction = direction, .bytes = bytes},
                  bytes / 10, NULL);
}

int cudaMemcpyPeer(void *to, int to_device, const void *from, int from_device, size_t bytes)
{
    (void)to, (void)to_device, (void)from, (void)from_device;
    return submit((struct mock_event){.action = MOCK_PEER_COPY, .bytes = bytes}, bytes / 10, NULL);
}

int cudaMemset(void *to, int value, size_t bytes)
{
    (void)to, (void)value;
    return submit((struct mock_event){.action = MOCK_FILL, .bytes = bytes}, bytes / 10, NULL);
}

int cudaDeviceReset(void)
{
    return submit((struct mock_event){.action = MOCK_RESET}, 0, NULL);
}

int cudaMalloc(void **array, size_t bytes)
{
    return !(*array = malloc(bytes));
}

int cudaSetDevice(int device)
{
    current_device = device;
    return 0;
}

KEPT static void spin(void)
{
    BURN(0.2);
}

int cudaDeviceSynchronize(void)
{
    spin();
    return 0;
}

static int succeed(void)
{
    return 0;
}

#define ALIAS(name, of) __typeof__(of)(name) __attribute__((alias(#of)))
ALIAS(__cudaLaunchKernel, cudaLaunchKernel);
ALIAS(__cudaRegisterFatBinaryEnd, succeed);
ALIAS(__cudaUnregisterFatBinary, succeed);
ALIAS(__cudaInitModule, succeed);
ALIAS(cudaGetLastError, succeed);
ALIAS(cudaGetErrorString, succeed);
