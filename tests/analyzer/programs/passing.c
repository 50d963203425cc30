/* A program and three libraries, chosen by PART, that pass a call on by jumps. */
#include "../../support/burn.h"

#include <math.h>

void first(void);
void second(void);
void last(void);
double wave(double x);

#if PART == 1
void first(void)
{
    second();
}

double wave(double x)
{
    return cos(x);
}
#elif PART == 2
void second(void)
{
    last();
}
#elif PART == 3
void last(void)
{
    BURN(0.05);
}
#else
int main(void)
{
    volatile double sum = 0;
    for (int i = 0; i < 4; i++)
        first();
    REPEAT_FOR(0.2, for (int i = 0; i < 10000; i++) sum = wave(1e9 * i));
    return 0;
}
#endif
