/* Functions that leave by tail calls at -O2. */
#include "../../support/burn.h"

static volatile int sink;

KEPT void worker(void)
{
    BURN(0.03);
}

KEPT void middle(void)
{
    sink++;
    worker(); /* the tail call */
}

KEPT void outer(void)
{
    sink += 2;
    middle();
}

KEPT void in_body(void)
{
    BURN(0.1);
}

KEPT void opener(void)
{
#pragma omp parallel num_threads(2) /* the region */
    in_body();
    sink++;
}

KEPT int odd(int n);

KEPT int even(int n)
{
    sink++;
    return n == 0 ? 1 : odd(n - 1);
}

KEPT int odd(int n)
{
    sink--;
    return n == 0 ? 0 : even(n - 1);
}

int main(int argc, char **argv)
{
    (void)argv;
    for (int i = 0; i < 10; i++)
        outer();
    worker();
    opener();
    return !even(100 * argc);
}
