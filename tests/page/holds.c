/* Holds one block throughout, and one four times as large for a while in the middle. */
#include <stdlib.h>
#include <unistd.h>

static void *volatile kept;

__attribute__((noinline)) void *floatalloc(size_t count)
{
    kept = malloc(count * sizeof(float));
    return kept;
}

int main(void)
{
    void *model = floatalloc(2500000);
    usleep(200000);
    void *field = floatalloc(10000000);
    usleep(200000);
    free(field);
    usleep(200000);
    free(model);
    return 0;
}
