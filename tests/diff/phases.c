/* Two functions whose costs, in seconds, are the arguments. */
#include "../support/burn.h"

#include <stdlib.h>

KEPT static void solve(double seconds)
{
    BURN(seconds);
}

/* It takes text, since a compiler would merge two equal functions. */
KEPT static void steady(const char *seconds)
{
    BURN(strtod(seconds, NULL));
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    solve(strtod(argv[1], NULL));
    steady(argv[2]);
    return 0;
}
