/* At -O2 -fopenmp, gcc makes scale.isra, sweep.part, check.cold and stencil._omp_fn. */
#include <stdio.h>
#include <stdlib.h>

volatile double sink;
volatile int turns = 3;

__attribute__((noinline)) static double scale(const double *factor, int n)
{
    for (int i = 0; i < n; i++)
        sink += *factor;
    return sink;
}

void sweep(int n)
{
    if (__builtin_expect(n <= 0, 1))
        return;
    for (int i = 0; i < n; i++) {
        if (sink < 0)
            printf("%d %g\n", i, sink);
        if (sink < -1)
            printf("%d %g %g\n", i, sink, sink);
        if (sink < -2)
            printf("%d %g %g %g\n", i, sink, sink, sink);
        sink += i;
    }
}

__attribute__((noinline)) void check(int n)
{
    if (n < 0)
        abort();
    sink += n;
}

__attribute__((noinline)) void stencil(int n)
{
#pragma omp parallel for num_threads(1)
    for (int i = 0; i < n; i++)
        sink += i;
}

void (*volatile sweep_out_of_line)(int) = sweep;

int main(int argc, char **argv)
{
    (void)argv;
    for (int i = 0; i < 7; i++) {
        double factor = sink;
        scale(&factor, turns);
        check(turns);
        stencil(turns);
        sweep_out_of_line(turns);
        if (argc > 1)
            sweep(turns);
    }
    return 0;
}
