/* main calls a 100 times and b 1,000 times, and b calls a. */
#include "../../support/burn.h"

static volatile int sink;

KEPT void a(void)
{
    sink++;
}

KEPT void b(void)
{
    a();
    NOT_LAST();
}

KEPT int descend(int depth)
{
    if (depth == 0) {
        BURN(0.2);
        return 0;
    }
    int below = descend(depth - 1);
    sink = below;
    return below + 1;
}

int main(void)
{
    for (int i = 0; i < 100; i++)
        a();
    for (int i = 0; i < 1000; i++)
        b();
    return descend(20) != 20;
}
