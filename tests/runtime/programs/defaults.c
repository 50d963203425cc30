/* Looks at its own signal actions and threads, and dies as Fortran's runtime does. */
#include "cases.h"

#include <signal.h>
#include <sys/prctl.h>

COUNTED(counted)

static void die_of_it(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

KEPT void raised_again(void)
{
    struct sigaction action;
    CHECK(sigaction(SIGTERM, NULL, &action) == 0 && action.sa_handler == SIG_DFL);
    CHECK(signal(SIGTERM, die_of_it) == SIG_DFL);
    TIMES(1000)
    counted();
    raise(SIGTERM);
}

/* As Python does after a fork. */
KEPT void alone(void)
{
    int threads = 0;
    FILE *stat = fopen("/proc/self/stat", "r");
    char text[512], *field = fgets(text, sizeof text, stat);
    for (int i = 1; i < 20; i++)
        field = strchr(field, ' ') + 1;
    threads = (int)strtol(field, NULL, 10);
    CHECK(threads == 1);
    usleep(300000);
    NOT_LAST();
}

/* An ordinary user's process may then not look at its own threads. */
KEPT void secretive(void)
{
    CHECK(prctl(PR_SET_DUMPABLE, 0) == 0);
    usleep(200000);
}

int main(int argc, char **argv)
{
    CASE(raised_again)
    CASE(alone)
    CASE(secretive)
    return NO_SUCH_CASE;
}
