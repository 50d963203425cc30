/* Parallel regions whose work is known. */
#include "cases.h"

#include <omp.h>

/* clang-format off */
COUNTED(counted)
KEPT void work(double seconds) { BURN(seconds); }
/* clang-format on */

KEPT void region(double seconds)
{
#pragma omp parallel num_threads(2)
    {
        work(seconds);
        TIMES(100000)
        counted();
    }
    NOT_LAST();
}

/* clang-format off */
KEPT void light(void) { region(0.01); NOT_LAST(); }
KEPT void heavy(void) { region(0.03); NOT_LAST(); }
KEPT void openers(void) { work(0.2); TIMES (5) { light(); heavy(); } }
/* clang-format on */

KEPT void unbalanced(void)
{
#pragma omp parallel for num_threads(2) schedule(static)
    for (int i = 0; i < 2; i++) {
        work(0.1 + 0.2 * i);
        NOT_LAST();
    }
    NOT_LAST();
}

KEPT void nested(void)
{
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
    {
        region(0.1);
        NOT_LAST();
    }
    NOT_LAST();
}

KEPT void tasks(void)
{
#pragma omp parallel num_threads(2)
#pragma omp master
    for (int i = 0; i < 20; i++) {
#pragma omp task
        {
            work(0.02);
            NOT_LAST();
        }
    }
    NOT_LAST();
}

#define PRAGMA(text) _Pragma(#text)
#define LOOP(...)                                                                                  \
    PRAGMA(omp parallel for num_threads(2) schedule(__VA_ARGS__))                                  \
    for (int i = 0; i < 100; i++)                                                                  \
    marks[i] += i

/* Each form enters the library by another function, or with other arguments. */
KEPT void forms(void)
{
    int marks[100] = {0};
    LOOP(static, 3);
    LOOP(dynamic, 3);
    LOOP(guided, 3);
    LOOP(runtime);
    LOOP(monotonic : dynamic, 3);
    LOOP(monotonic : guided, 3);
    LOOP(monotonic : runtime);
    LOOP(nonmonotonic : runtime);
    for (int i = 0; i < 100; i++)
        CHECK(marks[i] == 8 * i);

    int a = 0, b = 0, c = 3, d = 4, e = 5, f = 6, g = 7, sum = 0;
#pragma omp parallel sections num_threads(2)
    {
#pragma omp section
        a = 1;
#pragma omp section
        b = 2;
    }
#pragma omp parallel num_threads(2) reduction(+ : sum)
    sum += a + b + c + d + e + f + g;
#pragma omp parallel num_threads(2) reduction(+ : sum)
    sum += a + b + c + d + e + f;
#pragma omp parallel num_threads(2) reduction(task, + : sum)
    {
#pragma omp task in_reduction(+ : sum)
        sum += 1;
    }
    CHECK(sum == 2 * (28 + 21 + 1));
}

/* For use as a plug-in, which brings its own OpenMP library. */
void enter(long calls, double seconds)
{
    region((double)calls * seconds);
    NOT_LAST();
}

int main(int argc, char **argv)
{
    CASE(openers)
    CASE(unbalanced)
    CASE(nested)
    CASE(tasks)
    CASE(forms)
    return NO_SUCH_CASE;
}
