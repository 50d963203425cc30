/* Spends its time in libraries that were built without -pg. */
#include "cases.h"

#include <fftw3.h>
#include <math.h>

enum { N = 128 };

void sgemm_(const char *, const char *, const int *, const int *, const int *, const float *,
            const float *, const int *, const float *, const int *, const float *, float *,
            const int *);

static volatile double angle = 1;

KEPT void trigonometry(void)
{
    REPEAT_FOR(0.2, TIMES(10000) angle = 1 + sin(angle));
}

KEPT void transform(void)
{
    static fftwf_complex in[N * N], out[N * N];
    fftwf_plan plan = fftwf_plan_dft_1d(N * N, in, out, FFTW_FORWARD, FFTW_ESTIMATE);
    REPEAT_FOR(0.2, TIMES(10) fftwf_execute(plan));
}

KEPT void multiply(void)
{
    static float a[N * N], b[N * N];
    const int n = N;
    const float one = 1;
    for (int i = 0; i < N * N; i++)
        a[i] = 1;
    REPEAT_FOR(0.2, sgemm_("N", "N", &n, &n, &n, &one, a, &n, a, &n, &one, b, &n));
}

int main(void)
{
    trigonometry();
    transform();
    multiply();
    return 0;
}
