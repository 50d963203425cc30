/* Functions that jump, one after another, into OpenMP and into a call that sfprof wraps. */
#include "../../support/burn.h"

#include <stdio.h>
#include <unistd.h>

static volatile int sink;

KEPT void region(void)
{
#pragma omp parallel num_threads(2)
    BURN(0.1);
}

KEPT void prepare(void)
{
    if (sink < 0)
        puts("never");
    else
        region();
}

KEPT void solve(void)
{
    sink++;
    prepare();
}

KEPT void rest(void)
{
    usleep(200000);
}

int main(void)
{
    solve();
    rest();
    return 0;
}
