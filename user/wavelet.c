/* Source wavelets. */
#include "wavelet.h"

#include <rsf.h>

void wavelet_ricker(int n, float dt, float freq, float t0, float *wavelet)
{
    for (int i = 0; i < n; i++) {
        double phase = SF_PI * freq * ((double)i * dt - t0);
        wavelet[i] = (float)((1 - 2 * phase * phase) * exp(-phase * phase));
    }
}

void wavelet_resample(int count, float step, float origin, const float *samples, int n, float dt,
                      float *wavelet)
{
    for (int i = 0; i < n; i++) {
        double place = ((double)i * dt - origin) / step;
        double below = floor(place);
        double lower = below >= 0 && below < count ? samples[(int)below] : 0;
        double upper = below >= -1 && below < count - 1 ? samples[(int)below + 1] : 0;
        wavelet[i] = (float)(lower + (place - below) * (upper - lower));
    }
}
