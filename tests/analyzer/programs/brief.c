/* One function with a short, known cost. */
#include "../../support/burn.h"

void work(void);

#ifndef WITHOUT_WORK
KEPT void work(void)
{
    BURN(0.1); /* the work */
}
#endif

int main(void)
{
    work();
    return 0;
}
