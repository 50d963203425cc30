/* Prints the CPU nanoseconds that a small malloc and its free take. */
#include "../../tests/support/burn.h"

#include <stdio.h>
#include <stdlib.h>

enum { PAIRS = 50000000, HELD = 64 };

int main(void)
{
    static void *volatile held[HELD];
    double start = thread_seconds();
    for (long i = 0; i < PAIRS; i++) {
        free(held[i % HELD]);
        held[i % HELD] = malloc(32 + i % HELD);
    }
    printf("%f\n", 1e9 * (thread_seconds() - start) / PAIRS);
    return 0;
}
