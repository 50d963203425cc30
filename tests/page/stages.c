/* Known costs under known stacks, for the page to show. </script><img src=x> <!-- */
#include "../support/burn.h"

#include <unistd.h>

KEPT void kernel(void)
{
    BURN(0.15);
}

KEPT void filter(void)
{
    BURN(0.1);
}

KEPT void nap(void)
{
    BURN(0.02);
    usleep(200000);
    NOT_LAST();
}

KEPT void migrate(void)
{
    kernel();
    kernel();
    filter();
    NOT_LAST();
}

int main(void)
{
    migrate();
    kernel();
    nap();
    return 0;
}
