/* Spends its time in sin(), or with -DSINE=sinf in sinf(). */
#include "../../support/burn.h"

#include <math.h>

#ifndef SINE
#define SINE sin
#endif
#ifndef OTHER_SECONDS
#define OTHER_SECONDS 0
#endif

enum { SIZE = 10000 };
float trace[SIZE];

KEPT void fill(float step)
{
    for (int i = 0; i < SIZE; i++)
        trace[i] = SINE(step * (float)i); /* the sine */ // NOLINT(*-narrowing-*,*-promotion-*)
}

int main(int argc, char **argv)
{
    (void)argv;
    REPEAT_FOR(OTHER_SECONDS ? 0.05 : 0.5, fill(100.0F * (float)argc));
    BURN(OTHER_SECONDS);
    return 0;
}
