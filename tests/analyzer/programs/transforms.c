/* usage: transforms replan|reuse, or transforms FACTOR for a stand-in with KISS FFT's names. */
#include "../../support/burn.h"

#include <fftw3.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE = 1024 };
fftwf_complex data[SIZE];

KEPT void kf_bfly_generic(void)
{
    BURN(0.2);
}

KEPT void kiss_fft(long factor)
{
    if (factor > 5)
        kf_bfly_generic();
    BURN(0.15);
}

KEPT void transform(int replan)
{
    static fftwf_plan plan;
    if (plan && replan)
        fftwf_destroy_plan(plan);
    if (!plan || replan)
        plan = fftwf_plan_dft_1d(SIZE, data, data, FFTW_FORWARD, FFTW_ESTIMATE); /* the plan */
    fftwf_execute(plan);
    NOT_LAST();
}

int main(int argc, char **argv)
{
    const char *kind = argv[argc - 1];
    if (*kind != 'r')
        kiss_fft(strtol(kind, NULL, 10));
    else
        REPEAT_FOR(0.33, transform(strcmp(kind, "replan") == 0));
    return 0;
}
