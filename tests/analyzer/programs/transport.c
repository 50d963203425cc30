/* Stands for an MPI library (with -DMPI), for a transport of its own that has debug information
 * (with -DTRANSPORT), and for a program that waits in it. */
#include "../../support/burn.h"

void progress(void);
void MPI_Barrier(void (*callback)(void));

#if defined(TRANSPORT)
void progress(void)
{
    BURN(0.2);
}
#elif defined(MPI)
void MPI_Barrier(void (*callback)(void))
{
    progress();
    callback();
    NOT_LAST();
}
#else
KEPT static void reduce(void)
{
    BURN(0.1);
}

int main(void)
{
    MPI_Barrier(reduce);
    return 0;
}
#endif
