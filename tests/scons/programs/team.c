/* Two threads work for 0.2 s each. */
#include "../../support/burn.h"

KEPT void team(void)
{
#pragma omp parallel num_threads(2)
    BURN(0.2);
    NOT_LAST();
}

int main(void)
{
    team();
    return 0;
}
