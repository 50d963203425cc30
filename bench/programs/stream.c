/* A triad as STREAM runs it: doubles, OpenMP, wall time, the best of ten. Prints bytes a second.
 *
 * usage: stream LENGTH */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    long length = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    double *a = malloc(3 * length * sizeof *a);
    double *b = a + length;
    double *c = b + length;
#pragma omp parallel for
    for (long i = 0; i < length; i++)
        a[i] = b[i] = c[i] = 1;
    double least = 1e9;
    for (int round = 0; round < 10; round++) {
        double start = omp_get_wtime();
#pragma omp parallel for simd
        for (long i = 0; i < length; i++)
            a[i] = b[i] + 3 * c[i];
        double seconds = omp_get_wtime() - start;
        least = seconds < least ? seconds : least;
    }
    printf("%g\n", 3 * (double)sizeof *a * (double)length / least);
    free(a);
    return 0;
}
