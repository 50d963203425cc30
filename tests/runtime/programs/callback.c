/* A library that Python calls, and that calls Python. */
#include "cases.h"

KEPT void native(void (*callback)(void))
{
    BURN(0.1);
    callback();
    NOT_LAST();
}

KEPT void team_work(void)
{
    BURN(0.1);
}

void in_a_team(void)
{
#pragma omp parallel num_threads(2)
    team_work();
}
