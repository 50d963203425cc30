/* What may stand where MPI does, by a macro: a PMPI tool, serial stubs, another MPI, or their user.
 * None needs MPI's header. */
#include <dlfcn.h>
#include <stdio.h>

typedef void *handle;

#if defined(TOOL)
int PMPI_Barrier(handle communicator);

int MPI_Barrier(handle communicator)
{
    int result = PMPI_Barrier(communicator);
    puts("tool");
    return result;
}

#elif defined(STUBS)
int MPI_Barrier(handle communicator)
{
    return printf("stub %p\n", communicator) < 0;
}

#ifdef UNKNOWN
int PMPI_Barrier(handle communicator) __attribute__((alias("MPI_Barrier")));

int PMPI_Comm_rank(void)
{
    return puts("asked");
}
#endif

#elif defined(PROBE)
int MPI_Barrier(handle communicator) __attribute__((weak));

int main(void)
{
    printf("%d %d\n", MPI_Barrier != NULL, dlsym(RTLD_DEFAULT, "MPI_Send") != NULL);
}

#else
int MPI_Barrier(handle communicator);

int main(void)
{
    return MPI_Barrier((handle)0x123456789a); /* NOLINT(performance-no-int-to-ptr) */
}
#endif
