/* Uses OpenMP only if it is there. */
#include <dlfcn.h>
#include <stddef.h>

__attribute__((weak)) void GOMP_parallel(void);

int main(void)
{
    return GOMP_parallel != NULL || dlsym(RTLD_DEFAULT, "__kmpc_fork_call") != NULL;
}
