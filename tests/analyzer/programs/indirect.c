/* Calls and jumps whose instructions do not name their targets: to an ifunc, and with
 * -mcmodel=large to anything. */
#include "../../support/burn.h"

static volatile int sink;

KEPT static void chosen(void)
{
    BURN(0.02);
}

#ifdef __code_model_large__
#define kernel chosen /* linkers refuse an ifunc there */
#else
__attribute__((no_instrument_function, used)) static void (*choose(void))(void)
{
    return chosen;
}

void kernel(void) __attribute__((ifunc("choose")));
#endif

KEPT void inner(void)
{
    sink++;
    kernel();
}

KEPT void outer(void)
{
    sink--;
    inner();
}

KEPT void left(void)
{
    sink += 2;
}

KEPT void right(void)
{
    sink += 3;
}

int main(void)
{
    for (volatile int i = 0; i < 10; i++) {
        outer();
        void (*either)(void) = left;
        if (i >= 3) {
            sink++;
            either = right;
        }
        __asm__ volatile("" : "+r"(either));
        either();
    }
    kernel();
    return 0;
}
