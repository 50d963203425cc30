#include "../../support/burn.h"

static KEPT void helper(void)
{
    BURN(0.01);
}

void second(void)
{
    for (int i = 0; i < 5; i++)
        helper();
    NOT_LAST();
}
