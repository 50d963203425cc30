/* usage: nested BEFORE OWN CALLEE: seconds of work outside migrate, in it, and in its callee. */
#include "../../support/burn.h"

#include <stdlib.h>

KEPT void interpolate(double seconds)
{
    BURN(seconds);
}

KEPT void migrate(double own, double callee)
{
    BURN(own);
    interpolate(callee);
    NOT_LAST();
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    double before = strtod(argv[1], NULL);
    BURN(before);
    migrate(strtod(argv[2], NULL), strtod(argv[3], NULL));
    return 0;
}
