/* Functions of cost 1:4, and one whose callers cost it 1:4 with 100 calls to 1. */
#include "../../support/burn.h"

#include <string.h>

KEPT void light(void)
{
    BURN(0.2);
}

KEPT void heavy(void)
{
    BURN(0.8); /* heavy's line */
}

KEPT void shared(double seconds)
{
    BURN(seconds);
}

KEPT void often(void)
{
    for (int i = 0; i < 100; i++)
        shared(0.002); /* the frequent call */
    NOT_LAST();
}

KEPT void once(void)
{
    shared(0.8);
    NOT_LAST();
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "callers") == 0) {
        often();
        once();
    } else {
        light();
        heavy();
    }
    return 0;
}
