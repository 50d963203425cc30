/* usage: caches across|along|rows|short SECONDS, or caches APART: how loops use the caches. */
#include "../../support/burn.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 1500 };
float grid[SIDE * SIDE];
float *table[SIDE];
static volatile long counters[64] __attribute__((aligned(128)));

KEPT void across(int rows, int columns, float *data)
{
    for (int column = 0; column < columns; column++)
        for (int row = 0; row < rows; row++)
            data[row * columns + column] += 1.0F;
}

KEPT void along(int rows, int columns, float *data)
{
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++)
            data[row * columns + column] += 1.0F;
}

KEPT void by_table(int rows, int columns, float **data)
{
    for (int column = 0; column < columns; column++)
        for (int row = 0; row < rows; row++)
            data[row][column] += 1.0F;
}

KEPT void count(int slot)
{
    for (long i = 0; i < 100000; i++)
        counters[slot] += i & 1;
}

int main(int argc, char **argv)
{
    const char *kind = argv[1];
    if (argc == 2) {
        int apart = (int)strtol(kind, NULL, 10);
#pragma omp parallel num_threads(2)
        REPEAT_FOR(0.3, count(apart * omp_get_thread_num()));
        return 0;
    }
    int side = SIDE + 3 - argc; /* unknown to the compiler */
    for (long row = 0; row < SIDE; row++)
        table[row] = &grid[row * SIDE];
    REPEAT_FOR(strtod(argv[2], NULL), {
        if (strcmp(kind, "along") == 0)
            along(side, side, grid);
        else if (strcmp(kind, "rows") == 0)
            by_table(side, side, table);
        else
            across(strcmp(kind, "short") == 0 ? side / 30 : side, side, grid);
    })
    return 0;
}
