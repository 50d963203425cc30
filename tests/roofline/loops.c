/* Loops whose flops and bytes are known. The sizes are arguments, so that no compiler knows them.
 *
 * usage: loops KERNEL N PASSES [KERNEL N PASSES]... */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
#define restrict __restrict__
#endif
#define KERNEL(name)                                                                               \
    __attribute__((noinline)) static void name(long n, float *restrict a, const float *restrict b, \
                                               const float *restrict c)

KERNEL(triad)
{
#pragma omp parallel for
    for (long i = 0; i < n; i++)
        a[i] = b[i] + 3 * c[i];
}

KERNEL(product)
{
#pragma omp parallel for
    for (long i = 0; i < n; i++)
        for (long k = 0; k < n; k++) {
            float factor = b[i * n + k];
            __asm__ volatile(""); /* or GCC would do two rows at once, with fewer loads */
            for (long j = 0; j < n; j++)
                a[i * n + j] += factor * c[k * n + j];
        }
}

/* Each takes its neighbours along a row from an array of its own, so that a compiler cannot keep
 * them in registers, and the bytes are those of the source. */
KERNEL(plane)
{
#pragma omp parallel for
    for (long i = 1; i < n - 1; i++)
        for (long at = i * n + 1; at < i * n + n - 1; at++)
            a[at] = 0.25F * (b[at - n] + b[at + n] + b[at - 1] + c[at + 1]);
}

KERNEL(cube)
{
#pragma omp parallel for
    for (long i = 1; i < n - 1; i++)
        for (long j = 1; j < n - 1; j++)
            for (long at = (i * n + j) * n + 1; at < (i * n + j) * n + n - 1; at++)
                a[at] = 0.125F * (b[at - n * n] + b[at + n * n] + b[at - n] + b[at + n] +
                                  b[at - 1] + c[at + 1]);
}

KERNEL(radius)
{
    long reach = 4 + n % 2;
    for (long at = reach * n; at < n * n - reach * n; at++) {
        float sum = 0;
        for (long r = 1; r <= reach; r++)
            sum += c[r] * (b[at - r * n] + b[at + r * n]);
        a[at] = sum;
    }
}

KERNEL(chain)
{
    float value = a[0];
    for (long i = 0; i < n; i++)
        value = (value + b[i]) / c[i];
    a[0] = value;
}

KERNEL(gammas)
{
    for (long i = 0; i < n; i++)
        a[i] = tgammaf(b[i] + c[i]);
}

static const struct {
    const char *name;
    void (*run)(long, float *, const float *, const float *);
    int dimensions;
} kernels[] = {{"triad", triad, 1},  {"product", product, 2}, {"plane", plane, 2},
               {"cube", cube, 3},    {"radius", radius, 2},   {"chain", chain, 1},
               {"gammas", gammas, 1}};

int main(int argc, char **argv)
{
    for (char **word = argv + 1; word + 2 < argv + argc; word += 3) {
        size_t chosen = 0;
        while (strcmp(kernels[chosen].name, word[0]) != 0)
            chosen++;
        long n = strtol(word[1], NULL, 10);
        long size = lround(pow((double)n, kernels[chosen].dimensions));
        float *data = (float *)calloc(3 * size, sizeof *data);
        for (long i = 0; i < 3 * size; i++)
            data[i] = (float)(2 + i % 3);
        for (long pass = strtol(word[2], NULL, 10); pass > 0; pass--)
            kernels[chosen].run(n, data, data + size, data + 2 * size);
        printf("%g\n", data[size / 2]);
        free(data);
    }
    return 0;
}
