/* For a real GPU. Prints the seconds that CUDA's events give for 20 kernels, and for one copy. Each
 * is long, since an event also counts the few microseconds around it. */
#include <stdio.h>

enum { LAUNCHES = 20, BYTES = 1 << 29 };

__global__ void spin(long long cycles)
{
    for (long long start = clock64(); clock64() - start < cycles;)
        ;
}

static cudaEvent_t before, after;

static double seconds_since_before(void)
{
    float ms = 0;
    cudaEventRecord(after);
    cudaEventSynchronize(after);
    cudaEventElapsedTime(&ms, before, after);
    return ms / 1000;
}

__global__ void warm_up(void)
{
}

int main(void)
{
    void *host, *device;
    cudaFuncAttributes loaded;
    cudaEventCreate(&before);
    cudaEventCreate(&after);
    cudaMallocHost(&host, BYTES);
    cudaMalloc(&device, BYTES);
    cudaFuncGetAttributes(&loaded, spin);
    warm_up<<<1, 1>>>();
    cudaMemcpy(host, device, 8, cudaMemcpyDeviceToHost);

    cudaEventRecord(before);
    for (int i = 0; i < LAUNCHES; i++)
        spin<<<1, 32>>>(20000000);
    double kernels = seconds_since_before();
    cudaEventRecord(before);
    cudaMemcpyAsync(device, host, BYTES, cudaMemcpyHostToDevice);
    printf("%f %f\n", kernels, seconds_since_before());
    return cudaGetLastError() != cudaSuccess;
}
