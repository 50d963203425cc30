/* Callers of known counts and costs, a wait, a library call and an inlined function. */
#include "../../support/burn.h"

#include <stdlib.h>

static inline __attribute__((always_inline)) void burn(double seconds)
{
    if (seconds > 0)
        BURN(seconds);
}

void leaf(double seconds)
{
    burn(seconds);
}

void cheap(void)
{
    leaf(0);
}

void nap(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 400000000}, NULL);
}

int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

int compare(const void *left, const void *right)
{
    burn(0.1);
    return *(const int *)left - *(const int *)right;
}

int main(void)
{
    for (int i = 0; i < 100; i++)
        leaf(i == 0 ? 0.4 : 0);
    for (int i = 0; i < 1000; i++)
        cheap();
    nap();
    int pair[] = {2, 1};
    qsort(pair, 2, sizeof pair[0], compare);
    return fibonacci(10) != 55;
}
