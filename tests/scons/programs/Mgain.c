/* Multiplies a dataset by GAIN, one trace to a call. With fail=N it dies after N traces. */
#include <rsf.h>

#ifndef GAIN
#define GAIN 2
#endif

__attribute__((noinline)) void gain_trace(float *trace, int samples)
{
    for (int i = 0; i < samples; i++)
        trace[i] *= GAIN;
}

int main(int argc, char **argv)
{
    sf_init(argc, argv);
    sf_file in = sf_input("in");
    sf_file out = sf_output("out");
    int samples = 0;
    int fail = -1;
    sf_histint(in, "n1", &samples);
    sf_getint("fail", &fail);
    float *trace = sf_floatalloc(samples);
    for (off_t left = sf_leftsize(in, 1); left > 0; left--) {
        if (fail-- == 0)
            return 3;
        sf_floatread(trace, samples, in);
        gain_trace(trace, samples);
        sf_floatwrite(trace, samples, out);
    }
    free(trace);
    return 0;
}
