/* The part of a program that is built without -pg. */
#include "cases.h"

void enter(long calls, double seconds);

KEPT void between(void)
{
    BURN(0.05);
    enter(100, 0.001);
    NOT_LAST();
}

int main(void)
{
    between();
    NOT_LAST();
    return 0;
}
