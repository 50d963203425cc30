/* usage: loops stencil|sum|filter|subnormal|normal */
#include "../../support/burn.h"

#include <string.h>

enum { SIZE = 4000 };
float in[SIZE];
float out[SIZE];
volatile float sink;

KEPT void stencil(int n, const float *from, float *to)
{
    for (int i = 1; i < n - 1; i++)
        to[i] = 0.25F * (from[i - 1] + from[i + 1]) + 0.5F * from[i];
}

KEPT float sum(int n, const float *from)
{
    float total = 0;
    for (int i = 0; i < n; i++)
        total += from[i] * from[i];
    return total;
}

KEPT void filter(int n, const float *from, float *to)
{
    float last = 0;
    for (int i = 0; i < n; i++)
        to[i] = last = 0.5F * last + from[i];
}

int main(int argc, char **argv)
{
    const char *kind = argv[argc - 1];
    int n = SIZE - argc;
    for (int i = 0; i < SIZE; i++)
        in[i] = strcmp(kind, "subnormal") == 0 ? 1e-40F : 1.0F;
    int which = strcmp(kind, "sum") == 0 ? 1 : strcmp(kind, "filter") == 0 ? 2 : 0;
    REPEAT_FOR(0.5, for (int i = 0; i < 100; i++))
    {
        if (which == 0)
            stencil(n, in, out);
        else if (which == 1)
            sink = sum(n - i % 2, in);
        else
            filter(n, in, out);
    }
    return 0;
}
