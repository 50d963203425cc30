/* usage: threads [COUNT]: prints the resident kilobytes with so many threads, each of which has
 * been sampled. Without a count it does nothing. */
#include "../../tests/support/burn.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_barrier_t all_worked;

static void *work(void *unused)
{
    BURN(0.01);
    pthread_barrier_wait(&all_worked);
    pause();
    return unused;
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 0;
    unsigned count = (unsigned)strtoul(argv[1], NULL, 10);
    pthread_barrier_init(&all_worked, NULL, count + 1);
    pthread_t thread;
    for (unsigned i = 0; i < count; i++)
        if (pthread_create(&thread, NULL, work, NULL) != 0)
            return 1;
    pthread_barrier_wait(&all_worked);

    char sizes[128] = "";
    FILE *statm = fopen("/proc/self/statm", "r");
    if (statm == NULL || fgets(sizes, sizeof sizes, statm) == NULL)
        return 1;
    char *resident = NULL;
    strtol(sizes, &resident, 10);
    printf("%ld\n", strtol(resident, NULL, 10) * sysconf(_SC_PAGESIZE) / 1024);
    return 0;
}
