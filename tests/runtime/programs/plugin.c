/* Built several times. Each build has the same layout, under another -DNAME. */
#include "cases.h"

#ifndef NAME
#define NAME alpha
#endif
#ifndef LOADING_SECONDS
#define LOADING_SECONDS 0
#endif

KEPT void NAME(double seconds)
{
    if (seconds > 0)
        BURN(seconds);
}

void enter(long calls, double seconds)
{
    TIMES(calls)
    NAME(seconds);
}

__attribute__((constructor)) static void loaded(void)
{
    enter(1, LOADING_SECONDS);
    NOT_LAST();
}

__attribute__((destructor)) static void unloaded(void)
{
    enter(1, 0);
    NOT_LAST();
}
