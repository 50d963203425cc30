/* Passes arguments in every register, from hundreds of sites: each call is an
 * arc's first, and the table grows. Prints what arrived, to the bit. */
#include "cases.h"

#include <complex.h>
#include <errno.h>
#include <immintrin.h>
#include <stdarg.h>

/* clang-format off */
#define X4(call) call; call; call; call
#define X64(call) X4(X4(X4(call)))
#define X128(call) X64(call); X64(call)
/* clang-format on */

static volatile double x = 1.1;
static volatile long n = 3;

KEPT double scalars(long i, long j, long k, long l, long m, long o, double a, double b, double c,
                    double d, double e, double f, double g, double h)
{
    CHECK(errno == EDOM);
    long integers = ((((i * 3 + j) * 5 + k) * 7 + l) * 11 + m) * 13 + o;
    return ((((((a / b + c) / d + e) / f + g) / h))) + 1.0 / (double)integers;
}

KEPT double complex product(double complex a, float complex b, long double c)
{
    return a * b / (double)c;
}

KEPT double variadic(int count, ...)
{
    va_list arguments;
    va_start(arguments, count);
    double sum = 0;
    while (count--)
        sum = sum / 3 + va_arg(arguments, double);
    va_end(arguments);
    return sum;
}

#define WIDE(name, feature, type)                                                                  \
    __attribute__((target(feature)))                                                               \
    KEPT type name##_callee(type a, type b, type c, type d, type e, type f, type g, type h)        \
    {                                                                                              \
        return (a / b + c / d) / (e / f + g / h);                                                  \
    }                                                                                              \
    __attribute__((target(feature))) KEPT void name(void)                                          \
    {                                                                                              \
        type v = {0};                                                                              \
        for (size_t i = 0; i < sizeof v / sizeof v[0]; i++)                                        \
            v[i] = x + (double)i;                                                                  \
        type w = v;                                                                                \
        X128(v += name##_callee(v, w, v + 1, w + 2, v + 3, w + 4, v + 5, w + 6));                  \
        for (size_t i = 0; i < sizeof v / sizeof v[0]; i++)                                        \
            printf("%a\n", v[i]);                                                                  \
    }

WIDE(vectors_256, "avx", __m256d)
WIDE(vectors_512, "avx512f", __m512d)

int main(void)
{
    errno = EDOM;
    double complex z = x;
    X128(x += scalars(n, n + 1, n + 2, n + 3, n + 4, n + 5, x, x + 1, x + 2, x + 3, x + 4, x + 5,
                      x + 6, x + 7));
    X128(z = product(z, 1 + I, 1.4L));
    X128(x = variadic(8, x, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, x / 2));
    BURN(0.05);
    CHECK(errno == EDOM);
    printf("%a %a %a\n", x, creal(z), cimag(z));
    if (__builtin_cpu_supports("avx"))
        vectors_256();
    if (__builtin_cpu_supports("avx512f"))
        vectors_512();
    return 0;
}
