/* Regions whose threads' sums say little of them. */
#include "../../support/burn.h"

#include <omp.h>

/* One of two threads has all the work, and they take turns. */
KEPT void in_turn(int turn, double seconds)
{
#pragma omp parallel num_threads(2)
    {
        if (omp_get_thread_num() == turn % 2)
            BURN(seconds);
        NOT_LAST();
    }
    NOT_LAST();
}

KEPT void of_four(void)
{
#pragma omp parallel num_threads(4)
    BURN(0.05);
    NOT_LAST();
}

KEPT void of_two(void)
{
#pragma omp parallel num_threads(2)
    BURN(0.2);
    NOT_LAST();
}

int main(void)
{
    of_four();
    of_two();
    for (int turn = 0; turn < 400; turn++)
        in_turn(turn, 0.001);
    return 0;
}
