/* One shot in a two-layer earth on a GPU, with the scheme of sffdtd2d.
 *
 * usage: model [n=1000] [nt=2000] [eager=0] > shot.bin
 *
 * It writes nt rows of n floats. With eager=1 it copies the whole wavefield to the host at every
 * step to read the receivers, which sfprof reports as copies-in-loop. A grid as small as n=64 shows
 * tiny-kernels. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HALO 2
#define SPONGE 20 /* cells that absorb, along each edge */
#define DEPTH (SPONGE + HALO) /* of the source and receivers */
#define DX 10.0f
#define DT 0.001f
#define PEAK_HZ 15.0f

static void check(cudaError_t result)
{
    if (result == cudaSuccess)
        return;
    fprintf(stderr, "model: %s\n", cudaGetErrorString(result));
    exit(EXIT_FAILURE);
}

static int parameter(int argc, char **argv, const char *key, int otherwise)
{
    for (int i = 1; i < argc; i++)
        if (strncmp(argv[i], key, strlen(key)) == 0)
            return atoi(argv[i] + strlen(key));
    return otherwise;
}

__device__ static float damping(int i, int n)
{
    float inside = 0.015f * max(DEPTH - min(i, n - 1 - i), 0);
    return __expf(-inside * inside);
}

/* Second order in time, fourth order in space. `field` goes from the step before to the next. */
__global__ void fd_kernel(int n, const float *vdt2, const float *now, float *field)
{
    int ix = blockIdx.x * blockDim.x + threadIdx.x, iz = blockIdx.y * blockDim.y + threadIdx.y;
    if (min(ix, iz) < HALO || max(ix, iz) >= n - HALO)
        return;
    size_t at = (size_t)iz * n + ix;
    const float *p = now + at;
    float near = p[-1] + p[1] + p[-n] + p[n], far = p[-2] + p[2] + p[-2 * n] + p[2 * n];
    float laplacian = (16 * near - far - 60 * p[0]) / (12 * DX * DX);
    float damp = damping(ix, n) * damping(iz, n);
    field[at] = damp * (2 * p[0] - damp * field[at] + vdt2[at] * laplacian);
}

__global__ void inject(float *cell, float amplitude)
{
    *cell += amplitude;
}

static float ricker(float time)
{
    float phase = (float)M_PI * (PEAK_HZ * time - 1);
    return (1 - 2 * phase * phase) * expf(-phase * phase);
}

static float *zeros_on_device(size_t count)
{
    float *array;
    check(cudaMalloc(&array, count * sizeof *array));
    check(cudaMemset(array, 0, count * sizeof *array));
    return array;
}

static void propagate(int n, int nt, bool eager, float *grid, float *shot)
{
    size_t cells = (size_t)n * n, row = n * sizeof *shot;
    float *vdt2 = zeros_on_device(cells), *traces = zeros_on_device((size_t)nt * n);
    float *now = zeros_on_device(cells), *next = zeros_on_device(cells);
    check(cudaMemcpy(vdt2, grid, n * row, cudaMemcpyHostToDevice));
    dim3 block(32, 8), blocks((n + block.x - 1) / block.x, (n + block.y - 1) / block.y);
    for (size_t it = 0; it < (size_t)nt; it++) {
        fd_kernel<<<blocks, block>>>(n, vdt2, now, next);
        inject<<<1, 1>>>(next + DEPTH * n + n / 2, ricker(it * DT));
        if (eager) {
            check(cudaMemcpy(grid, next, n * row, cudaMemcpyDeviceToHost));
            memcpy(shot + it * n, grid + DEPTH * n, row);
        } else {
            check(cudaMemcpyAsync(traces + it * n, next + DEPTH * n, row, cudaMemcpyDeviceToDevice));
        }
        float *before = now;
        now = next;
        next = before;
    }
    check(cudaGetLastError());
    if (!eager)
        check(cudaMemcpy(shot, traces, nt * row, cudaMemcpyDeviceToHost));
}

int main(int argc, char **argv)
{
    int n = parameter(argc, argv, "n=", 1000), nt = parameter(argc, argv, "nt=", 2000);
    if (n <= 2 * DEPTH || nt < 1) {
        fprintf(stderr, "model: n must be above %d, and nt above 0\n", 2 * DEPTH);
        return EXIT_FAILURE;
    }
    size_t cells = (size_t)n * n, samples = (size_t)nt * n;
    float *grid = new float[cells], *shot = new float[samples];
    for (size_t i = 0; i < cells; i++)
        grid[i] = powf((i < cells / 3 ? 2000 : 3000) * DT, 2);
    propagate(n, nt, parameter(argc, argv, "eager=", 0), grid, shot);
    return fwrite(shot, sizeof *shot, samples, stdout) == samples ? EXIT_SUCCESS : EXIT_FAILURE;
}
