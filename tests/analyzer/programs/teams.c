/* usage: teams SERIAL FIRST SECOND: seconds of work before a region, and of its two threads. */
#include "../../support/burn.h"

#include <omp.h>
#include <stdlib.h>

KEPT void prepare(double seconds)
{
    BURN(seconds);
}

KEPT void sweep(double first, double second)
{
#pragma omp parallel num_threads(2) /* the region */
    BURN(omp_get_thread_num() == 0 ? first : second);
    NOT_LAST();
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    prepare(strtod(argv[1], NULL));
    sweep(strtod(argv[2], NULL), strtod(argv[3], NULL));
    return 0;
}
