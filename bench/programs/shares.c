/* Works for 10 s in short turns of uneven length, and prints each function's true self and total
 * seconds. `shared` costs its two callers 1:6, with calls 10:1. */
#include "../../tests/support/burn.h"

#include <stdio.h>
#include <stdlib.h>

enum function { LIGHT, HEAVY, SHARED, OFTEN, SELDOM, FUNCTIONS };
static double self[FUNCTIONS];
static double total[FUNCTIONS];

#define TIMED(sum, statement)                                                                      \
    do {                                                                                           \
        double start = thread_seconds();                                                           \
        statement;                                                                                 \
        (sum) += thread_seconds() - start;                                                         \
    } while (0)
#define SPIN(turns)                                                                                \
    for (long turn = 0; turn < (turns); turn++)                                                    \
    __asm__ volatile("")

KEPT void light(void)
{
    TIMED(self[LIGHT], SPIN(500000));
}

KEPT void heavy(void)
{
    TIMED(self[HEAVY], SPIN(4000000));
}

KEPT void shared(long turns)
{
    TIMED(self[SHARED], SPIN(turns));
}

KEPT void often(void)
{
    TIMED(self[OFTEN], SPIN(1000000));
    TIMED(total[OFTEN], for (int i = 0; i < 10; i++) shared(100000));
}

KEPT void seldom(void)
{
    TIMED(total[SELDOM], shared(6000000));
}

int main(int argc, char **argv)
{
    static const char *const names[] = {"light", "heavy", "shared", "often", "seldom"};
    double seconds = argc > 1 ? strtod(argv[1], NULL) : 10;
    while (thread_seconds() < seconds) {
        light();
        heavy();
        often();
        seldom();
    }
    for (int i = 0; i < FUNCTIONS; i++)
        printf("%s %f %f\n", names[i], self[i], self[i] + total[i]);
    return 0;
}
