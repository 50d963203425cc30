/* usage: calls THREADS CALLS: prints the CPU nanoseconds that a call to an empty function takes. */
#include "../../tests/support/burn.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_THREADS = 16 };
static long calls;

#define LEAF(name)                                                                                 \
    KEPT void name(void)                                                                           \
    {                                                                                              \
        NOT_LAST();                                                                                \
    }
LEAF(leaf1)
LEAF(leaf2)
LEAF(leaf3)
LEAF(leaf4)

static void *work(void *seconds)
{
    double start = thread_seconds();
    for (long i = calls; i > 0; i -= 4) {
        leaf1();
        leaf2();
        leaf3();
        leaf4();
    }
    *(double *)seconds = thread_seconds() - start;
    return NULL;
}

int main(int argc, char **argv)
{
    long count = argc == 3 ? strtol(argv[1], NULL, 10) : 0;
    if (count < 1 || count > MAX_THREADS)
        return 2;
    calls = strtol(argv[2], NULL, 10);
    pthread_t threads[MAX_THREADS];
    double seconds[MAX_THREADS];
    for (int i = 1; i < count; i++)
        pthread_create(&threads[i], NULL, work, &seconds[i]);
    work(&seconds[0]);
    for (int i = 1; i < count; i++) {
        pthread_join(threads[i], NULL);
        seconds[0] += seconds[i];
    }
    printf("%f\n", 1e9 * seconds[0] / (double)(count * calls));
    return 0;
}
