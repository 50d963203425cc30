#ifndef ROUNDS
#define ROUNDS 100000
#endif

double step(double value)
{
    for (int i = 0; i < ROUNDS; i++)
        value = value * 0.999 + 1;
    return value;
}
