/* Two callers of a library's threads, and a third of its serial code. Prints the CPU time of all
 * threads during each. */
#include "cases.h"

#include <fftw3.h>

void dgemm_(const char *, const char *, int *, int *, int *, double *, double *, int *, double *,
            int *, double *, double *, int *);
double ddot_(int *, double *, int *, double *, int *);

enum { SIDE = 512 };
static double *input, *output;
static fftw_plan threaded, single;

static void multiply(void)
{
    int side = SIDE;
    double one = 1, zero = 0;
    dgemm_("N", "N", &side, &side, &side, &one, input, &side, input, &side, &zero, output, &side);
}

static void dot(void)
{
    int length = 1000, step = 1;
    TIMES(1000) ddot_(&length, input, &step, input, &step);
}

static void transform(void)
{
    fftw_execute(threaded);
}

static void transform_alone(void)
{
    fftw_execute(single);
}

#define CALLER(name, seconds)                                                                      \
    KEPT void name(void (*call)(void))                                                             \
    {                                                                                              \
        double before = (double)clock(), own_before = thread_seconds();                            \
        REPEAT_FOR(seconds, call());                                                               \
        printf(#name " %g %g\n", ((double)clock() - before) / CLOCKS_PER_SEC,                      \
               thread_seconds() - own_before);                                                     \
    }

CALLER(light, 0.15)
CALLER(heavy, 0.3)
CALLER(serial, 0.15)

static void blas(void)
{
    light(multiply);
    heavy(multiply);
    serial(dot);
}

static void fftw(void)
{
    fftw_init_threads();
    single = fftw_plan_dft_r2c_2d(SIDE, SIDE, input, (fftw_complex *)output, FFTW_ESTIMATE);
    fftw_plan_with_nthreads(2);
    threaded = fftw_plan_dft_r2c_2d(SIDE, SIDE, input, (fftw_complex *)output, FFTW_ESTIMATE);
    light(transform);
    heavy(transform);
    serial(transform_alone);
}

int main(int argc, char **argv)
{
    input = calloc((size_t)SIDE * SIDE, sizeof *input);
    output = calloc((size_t)2 * SIDE * SIDE, sizeof *output);
    CASE(blas)
    CASE(fftw)
    return NO_SUCH_CASE;
}
