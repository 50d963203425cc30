/* usage: stage SECONDS [source]: passes 100 blocks along a pipe, working for so long in all. */
#include "../../support/burn.h"

#include <stdio.h>
#include <stdlib.h>

enum { BLOCKS = 100 };
static char block[1 << 16];

int main(int argc, char **argv)
{
    for (int i = 0; i < BLOCKS; i++) {
        if (argc < 3 && fread(block, sizeof block, 1, stdin) != 1)
            return 1;
        BURN(strtod(argv[1], NULL) / BLOCKS);
        fwrite(block, sizeof block, 1, stdout);
    }
    return 0;
}
