/* With twin_second.c: two static functions of one name. */
#include "../../support/burn.h"

void second(void);

static KEPT void helper(void)
{
    BURN(0.02);
}

int main(void)
{
    for (int i = 0; i < 3; i++)
        helper();
    second();
    return 0;
}
