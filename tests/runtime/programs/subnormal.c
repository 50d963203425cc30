/* A loop that meets subnormal numbers, always or only once. */
#include "cases.h"

#include <xmmintrin.h>

#ifdef DOUBLE
typedef double real;
#define TINY 1e-310
#else
typedef float real;
#define TINY 1e-40F
#endif

enum { SIZE = 4096 };

real field[SIZE], damped[SIZE];

KEPT void damp(void)
{
    for (int i = 0; i < SIZE; i++)
        damped[i] = field[i] * (real)0.5 + field[i];
}

KEPT void run(real start, double seconds)
{
    for (int i = 0; i < SIZE; i++)
        field[i] = start * (real)(1 + i % 7);
    REPEAT_FOR(seconds, TIMES(100) damp());
}

KEPT void subnormal(void)
{
    unsigned before = _mm_getcsr();
    run(TINY, 0.3);
    CHECK((_mm_getcsr() & ~_MM_EXCEPT_MASK) == (before & ~_MM_EXCEPT_MASK));
    CHECK(_mm_getcsr() & _MM_EXCEPT_DENORM);
}

/* The sticky flag stays set, and a register keeps a subnormal that is not used. */
KEPT void once_subnormal(void)
{
    run(TINY, 0.0001);
    __asm__ volatile("movups %0, %%xmm15" : : "m"(field) : "xmm15");
    run(1, 0.3);
}

int main(int argc, char **argv)
{
    CASE(subnormal)
    CASE(once_subnormal)
    return NO_SUCH_CASE;
}
