/* OpenMP tasks. In each case, light() makes 0.1 s of them and heavy() 0.3 s. */
#include "cases.h"

enum { TASKS = 8 };

KEPT void work(double seconds)
{
    BURN(seconds);
}

KEPT void make_plain(double seconds)
{
    TIMES(TASKS)
    {
#pragma omp task
        work(seconds / TASKS);
    }
}

KEPT void make_loop(double seconds)
{
#pragma omp taskloop nogroup num_tasks(TASKS)
    for (int i = 0; i < TASKS; i++)
        work(seconds / TASKS);
}

KEPT void make_nested(double seconds)
{
#pragma omp task untied
    make_plain(seconds);
}

KEPT void make_recursive(double seconds)
{
    if (seconds < 0.01) {
        work(seconds);
        return;
    }
#pragma omp task
    make_recursive(seconds / 2);
#pragma omp task
    make_recursive(seconds / 2);
#pragma omp taskwait
}

KEPT void light(void (*make)(double))
{
    make(0.1);
    NOT_LAST();
}

KEPT void heavy(void (*make)(double))
{
    make(0.3);
    NOT_LAST();
}

KEPT void opener(void (*make)(double))
{
#pragma omp parallel num_threads(2)
#pragma omp single
    {
        light(make);
        heavy(make);
    }
    NOT_LAST();
}

#define OPEN(name)                                                                                 \
    static void name(void)                                                                         \
    {                                                                                              \
        opener(make_##name);                                                                       \
    }
OPEN(plain)
OPEN(loop)
OPEN(nested)
OPEN(recursive)

KEPT long fibonacci(int n)
{
    long one = n, other = 0;
    if (n < 2)
        return n;
#pragma omp task shared(one)
    one = fibonacci(n - 1);
#pragma omp task shared(other) if (n > 10)
    other = fibonacci(n - 2);
#pragma omp taskwait
    return one + other;
}

static void forms(void)
{
    long sum = 0, chain = 1, number = 0;
#pragma omp parallel num_threads(3)
#pragma omp single
    {
        number = fibonacci(20);
#pragma omp taskloop reduction(+ : sum) grainsize(7)
        for (unsigned long long i = 0; i < 1000; i++)
            sum += (long)i;
        for (int i = 0; i < 10; i++) {
#pragma omp task depend(inout : chain) priority(1) shared(chain)
            chain = 2 * chain + i;
        }
    }
    CHECK(number == 6765 && sum == 499500 && chain == 2037);
}

int main(int argc, char **argv)
{
    CASE(plain)
    CASE(loop)
    CASE(nested)
    CASE(recursive)
    CASE(forms)
    return NO_SUCH_CASE;
}
