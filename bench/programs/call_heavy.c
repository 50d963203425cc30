/* Normal moveout with two calls for each sample, of a few nanoseconds each, for 10 s. */
#include "../../tests/support/burn.h"

#include <math.h>

enum { SAMPLES = 1000, TRACES = 60 };
float gather[TRACES][SAMPLES];
float flat[SAMPLES];
float stacked[SAMPLES];

KEPT void weights(float x, float *w)
{
    float y = 1 - x;
    w[0] = y * y * y / 6;
    w[1] = (4 + 3 * x * x * (x - 2)) / 6;
    w[2] = (4 + 3 * y * y * (y - 2)) / 6;
    w[3] = x * x * x / 6;
}

KEPT float interpolate(const float *trace, int at, float x)
{
    float w[4];
    weights(x, w);
    return w[0] * trace[at] + w[1] * trace[at + 1] + w[2] * trace[at + 2] + w[3] * trace[at + 3];
}

KEPT void stretch(const float *trace, float offset)
{
    for (int i = 0; i < SAMPLES; i++) {
        float time = sqrtf((float)(i * i) + offset * offset);
        int at = (int)time;
        flat[i] = at + 3 < SAMPLES ? interpolate(trace, at, time - (float)at) : 0;
    }
}

KEPT void stack(void)
{
    float smooth = 0;
    for (int i = 0; i < SAMPLES; i++) {
        smooth = 0.5F * smooth + flat[i];
        stacked[i] += smooth;
    }
}

int main(void)
{
    REPEAT_FOR(10, for (int i = 0; i < TRACES; i++))
    {
        stretch(gather[i], 3.0F * (float)i);
        stack();
    }
    return 0;
}
