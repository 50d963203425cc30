/* Root-mean-square amplitude in a running window along the first axis. */
#include <rsf.h>

static void running_rms(const float *trace, float *rms, int samples, int radius)
{
    for (int i = 0; i < samples; i++) {
        int first = SF_MAX(i - radius, 0);
        int last = SF_MIN(i + radius, samples - 1);
        float energy = 0;
        for (int j = first; j <= last; j++)
            energy += trace[j] * trace[j];
        rms[i] = sqrtf(energy / (float)(last - first + 1));
    }
}

int main(int argc, char *argv[])
{
    sf_init(argc, argv);
    sf_file in = sf_input("in");
    sf_file out = sf_output("out");
    int samples, radius;
    if (!sf_histint(in, "n1", &samples))
        sf_error("the input has no n1=");
    /* clang-format off */
    if (!sf_getint("radius",&radius)) radius=100;
    /* samples on each side of the middle of the window */
    /* clang-format on */
    if (radius < 0)
        sf_error("radius=%d is negative", radius);

    float *trace = sf_floatalloc(samples);
    float *rms = sf_floatalloc(samples);
    for (off_t left = sf_leftsize(in, 1); left > 0; left--) {
        sf_floatread(trace, samples, in);
        running_rms(trace, rms, samples, SF_MIN(radius, samples));
        sf_floatwrite(rms, samples, out);
    }
    free(trace);
    free(rms);
    return 0;
}
