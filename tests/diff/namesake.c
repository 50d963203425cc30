/* Copied to several files of one program, which then has several functions named work. */
#include "../support/burn.h"

#ifndef COST
#define COST 0
#endif

KEPT static void work(void)
{
    BURN(COST);
}

__attribute__((constructor)) static void start(void)
{
    work();
    NOT_LAST();
}
