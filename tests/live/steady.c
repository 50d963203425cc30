/* Holds 50 MB, works in two functions in turn, and ends once there is a file `stop`. */
#include "../support/burn.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BYTES = 50000000 };
static char *volatile block;

KEPT void hot_loop(void)
{
    BURN(0.45);
}

KEPT void warm_loop(void)
{
    BURN(0.15);
}

int main(void)
{
    block = malloc(BYTES);
    memset(block, 1, BYTES);
    hot_loop();
    warm_loop();
    close(creat("worked", 0666));
    while (access("stop", F_OK) != 0)
        usleep(20000);
    return 0;
}
