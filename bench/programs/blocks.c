/* Prints the CPU nanoseconds that a small malloc and its free take, in the fastest of many batches.
 * A shared core can halve its speed for a while. Each batch is long enough to be sampled often. */
#include "../../tests/support/burn.h"

#include <stdio.h>
#include <stdlib.h>

enum { BATCHES = 25, PAIRS = 2000000, HELD = 64 };

int main(void)
{
    static void *volatile held[HELD];
    double fastest = 1e9;
    for (int batch = 0; batch < BATCHES; batch++) {
        double start = thread_seconds();
        for (long i = 0; i < PAIRS; i++) {
            free(held[i % HELD]);
            held[i % HELD] = malloc(32 + i % HELD);
        }
        double taken = thread_seconds() - start;
        fastest = taken < fastest ? taken : fastest;
    }
    printf("%f\n", 1e9 * fastest / PAIRS);
    return 0;
}
