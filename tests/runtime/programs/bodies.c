/* Time in an OpenMP body itself, and in a function that a body jumps to. */
#include "cases.h"

/* clang-format off */
COUNTED(counted)
KEPT void bystander(void) { NOT_LAST(); }
KEPT void last_call(void) { BURN(0.1); }
/* clang-format on */

KEPT void stencil(void)
{
#pragma omp parallel num_threads(2)
    {
        counted();
        BURN(0.2);
    }
#pragma omp parallel num_threads(2)
    last_call();
    NOT_LAST();
}

int main(void)
{
    bystander();
    stencil();
    return 0;
}
