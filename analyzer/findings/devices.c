#include "findings/kinds.h"

void find_device_waste(struct profile *profile)
{
    (void)profile;
}
