/* Burns argv[1] seconds of CPU time alone, and then argv[2] seconds shared among its threads. */
#include "../support/burn.h"

#include <omp.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc != 3)
        return EXIT_FAILURE;
    BURN(strtod(argv[1], NULL));
#pragma omp parallel
    {
        BURN(strtod(argv[2], NULL) / omp_get_num_threads());
    }
    return EXIT_SUCCESS;
}
