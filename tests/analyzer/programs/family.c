/* Programs that start others. */
#include "../../runtime/programs/cases.h"

/* Runs the operator that is named in $OPERATOR between two relays, five times. */
KEPT void solve(void)
{
    TIMES(5)
    {
        int from = STDIN_FILENO;
        char byte = 0;
        for (int link = 0; link < 3; link++) {
            int ends[2];
            CHECK(pipe(ends) == 0);
            if (fork() == 0) {
                dup2(from, STDIN_FILENO);
                dup2(ends[1], STDOUT_FILENO);
                const char *program = getenv("OPERATOR");
                if (link == 0 && program)
                    execl(program, "operator", "operate", NULL);
                _exit(read(STDIN_FILENO, &byte, 1) != 1 || write(STDOUT_FILENO, &byte, 1) != 1);
            }
            close(ends[1]);
            from = ends[0];
        }
        CHECK(read(from, &byte, 1) == 1);
        TIMES(3)
        CHECK_CHILD(-1);
    }
}

KEPT void operate(void)
{
    BURN(0.1);
    putchar('x');
}

KEPT void detach(void)
{
    CHECK(daemon(1, 1) == 0);
}

KEPT void rest(void)
{
    usleep(600000);
}

int main(int argc, char **argv)
{
    CASE(solve)
    CASE(operate)
    CASE(detach)
    CASE(rest)
    return NO_SUCH_CASE;
}
