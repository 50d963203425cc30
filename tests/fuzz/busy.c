/* A little of all that a recording holds: threads, a child, a wait, inlining and libraries. */
#include "../support/burn.h"

#include <math.h>
#include <sys/wait.h>
#include <unistd.h>

volatile double sink;

static inline void burn(double seconds)
{
    REPEAT_FOR(seconds, for (int i = 0; i < 10000; i++) sink += sin(sink));
}

KEPT void descend(int depth)
{
    if (depth > 0)
        descend(depth - 1);
    burn(0.005);
}

KEPT void jump(void)
{
    descend(2);
}

int main(void)
{
    if (fork() == 0) {
        jump();
        return 0;
    }
#pragma omp parallel num_threads(2)
    jump();
    usleep(30000);
    wait(NULL);
    return 0;
}
