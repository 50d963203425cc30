/* Calls step() as often as its first argument says, then prints each argument on a line. */
#include <stdio.h>
#include <stdlib.h>

double step(double value);

int main(int argc, char **argv)
{
    double value = 1;
    for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 100; left > 0; left--)
        value = step(value);
    for (int i = 1; i < argc; i++)
        puts(argv[i]);
    return value > 0 ? 0 : 1;
}
