/* usage: habits scribble|tiny|large|nap|park SECONDS: does that for a while, then computes. */
#include "../../support/burn.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static volatile int sink;

KEPT void scribble(int file)
{
    for (int i = 0; i < 1000; i++)
        if (pwrite(file, "x", 1, i) != 1) /* the write */
            exit(1);
}

KEPT void step(int turns)
{
    for (int i = 0; i <= turns; i++)
        sink++;
}

KEPT void nap(void)
{
    usleep(400000); /* the nap */
    NOT_LAST();
}

static void *park(void *unused)
{
    pause();
    return unused;
}

int main(int argc, char **argv)
{
    double seconds = strtod(argv[argc - 1], NULL);
    const char *habit = argv[1];
    pthread_t helper;
    if (strcmp(habit, "scribble") == 0) {
        int file = open("scribbled", O_WRONLY | O_CREAT, 0600);
        REPEAT_FOR(seconds, scribble(file));
    } else if (strcmp(habit, "tiny") == 0 || strcmp(habit, "large") == 0) {
        int turns = strcmp(habit, "tiny") == 0 ? 0 : 1000;
        REPEAT_FOR(seconds, for (int i = 0; i < 10000; i++) step(turns));
    } else if (strcmp(habit, "nap") == 0 || pthread_create(&helper, NULL, park, NULL) == 0) {
        nap();
    }
    BURN(0.6 - seconds);
    return 0;
}
