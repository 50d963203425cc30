/* Needs more of its file after the test has done something to the folder. */
#include "cases.h"

/* clang-format off */
#define X4(call) call; call; call; call
#define X1024(call) X4(X4(X4(X4(X4(call)))))

COUNTED(counted)
BURNER(work, 0.1)
KEPT void many_sites(void) { X1024(counted()); NOT_LAST(); }
/* clang-format on */

int main(int argc, char **argv)
{
    counted();
    if (argc > 1 && strcmp(argv[1], "wait") == 0)
        HANDSHAKE();
    else if (argc > 1)
        CHECK(chdir(argv[1]) == 0);
    TIMES(1000)
    many_sites();
    work();
    puts("done");
    return 0;
}
