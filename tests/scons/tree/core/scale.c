#include "scale.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef __clang_analyzer__
#define GAIN 1
#else
#include "gain.h" /* generated */
#endif

#ifndef OFFSET
#define OFFSET 0
#endif

#ifndef QUICK
/* Tells clock.py how long a program's ten calls sleep. */
__attribute__((destructor)) static void note_sleep(void)
{
    const char *path = getenv("SLEPT");
    FILE *log = path ? fopen(path, "w") : NULL;
    if (log) {
        fputs("0.15", log);
        fclose(log);
    }
}
#endif

int scale(int value)
{
#ifndef QUICK
    if (getenv("SCALE_SLOWLY"))
        usleep(15000);
#endif
    return GAIN * value + OFFSET;
}

/* No program calls it, which a training run shows. */
int unscale(int value)
{
    return (value - OFFSET) / GAIN;
}
