/* Known costs under known stacks. Tests rename the functions to awkward names. */
#include "../support/burn.h"

#include <unistd.h>

KEPT void light(void)
{
    BURN(0.05);
}

KEPT void heavy(void)
{
    BURN(0.2);
}

KEPT void sleeper(void)
{
    usleep(200000);
    NOT_LAST();
}

KEPT void outer(void)
{
    light();
    heavy();
    NOT_LAST();
}

int main(void)
{
    outer();
    light();
    sleeper();
    return 0;
}
